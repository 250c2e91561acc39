package warden

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"bobbin/adapters/internal/diskspace"
	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
	"bobbin/domain/withdrawal"
)

const probePrefix = ".bobbin-probe-"

// readPatience is how long a disk may keep someone waiting who can do without it.
const readPatience = 10 * time.Second

// CheckDisk implements [ports.Host].
func (w *Warden) CheckDisk(ctx context.Context, request domain.CheckDisk) (space domain.Space, err error) {
	name := request.Disk
	if err := ctx.Err(); err != nil {
		return domain.Space{}, err
	}
	if !isClosed(w.answered[name]) { // so the core need not wait to learn it, and sends no work there meanwhile
		return domain.Space{}, fmt.Errorf("%s %w", name, errHung)
	}
	w.watchForHang(name, func() {
		for _, group := range []map[string]safefs.Dir{w.disks.local, w.disks.logs} {
			if disk, listed := group[name]; listed && err == nil {
				if err = w.reopen(name, disk); err == nil {
					space, err = examine(disk)
				}
			}
		}
		if err == nil {
			err = w.takeOverLate(name)
		}
	})
	switch {
	case err == nil:
		w.watchForHang(name, func() { err = w.readmit(ctx, name) })
	case isStarved(err):
		w.noteDisk(name, withdrawal.Starved)
	default:
		w.noteDisk(name, withdrawal.Broken)
	}
	if isStarved(err) {
		err = domain.Shortage.Mark(err)
	}
	return space, err
}

// watchForHang calls f. While that is overdue, the disk is withdrawn and nobody else waits for it.
func (w *Warden) watchForHang(disk string, f func()) {
	declared := make(chan struct{})
	overdue := time.AfterFunc(cmp.Or(w.config.DiskPatience, withdrawal.Patience), func() {
		defer close(declared)
		w.noteDisk(disk, withdrawal.Hung)
		w.disks.hangs.declare(disk)
	})
	f()
	if !overdue.Stop() {
		<-declared
	}
	w.disks.hangs.outwait(disk)
}

func examine(disk safefs.Dir) (domain.Space, error) {
	if err := unless(isFull, tryWriting(disk, true)); err != nil {
		return domain.Space{}, err
	}
	return spaceOf(disk)
}

func spaceOf(disk safefs.Dir) (domain.Space, error) { return diskspace.Of(disk.File()) }

// CheckHost implements [ports.Host]. It tries what each launch does before anything of the tenant's is involved.
func (w *Warden) CheckHost(ctx context.Context, _ domain.CheckHost) error {
	if err := w.checkHost(ctx); !isStarved(err) { // that passes, and an unhealthy node would lose the containers that run
		return err
	}
	return nil
}

func (w *Warden) checkHost(ctx context.Context) error {
	err := cmp.Or(ctx.Err(), unless(isFull, tryWriting(w.records, false))) // a tenant can fill a disk, or keep a sync waiting
	for _, shell := range []string{"/bin/sh", "/bin/bash"} {
		if failure := unix.Access(shell, unix.X_OK); failure != nil {
			err = errors.Join(err, &os.PathError{Op: "execute", Path: shell, Err: failure})
		}
	}
	if !w.privileged || err != nil {
		return err
	}
	parent := cgroupIn(w.cgroups, 0)
	trial := parent.Child(cgroup.WorkerPrefix + "trial-" + rand.Text())
	if err := cmp.Or(w.cgroups.Make(), parent.Make(), trial.Make(), trial.Remove()); err != nil {
		return fmt.Errorf("make a cgroup: %w", err)
	}
	return nil
}

func tryWriting(disk safefs.Dir, durably bool) error {
	name := probePrefix + rand.Text()
	file, err := disk.Create(name, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := disk.Remove(name); err != nil { // at once, so that a crash during the sync leaves nothing
		return err
	}
	if _, err := file.WriteString(name); err != nil || !durably {
		return err
	}
	return file.Sync()
}
