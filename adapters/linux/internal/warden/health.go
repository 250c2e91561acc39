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

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
	"bobbin/ports"
)

const probePrefix = ".bobbin-probe-"

// diskPatience is how long a check may hang before scrubs stop waiting on that disk too.
const diskPatience = time.Minute

// CheckDisk implements [ports.Disks].
func (w *Warden) CheckDisk(ctx context.Context, request domain.CheckDisk) (space domain.Space, err error) {
	name := request.Disk
	if err := cmp.Or(ctx.Err(), w.grant.CheckDisk(name)); err != nil {
		return domain.Space{}, err
	}
	hung := time.AfterFunc(diskPatience, func() { w.withdraw(name) })
	defer hung.Stop()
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
	if err == nil {
		err = w.readmit(ctx, name)
	} else if !isStarved(err) {
		w.withdraw(name)
	}
	if isStarved(err) {
		err = &ports.ShortageError{Cause: err.Error()}
	}
	return space, err
}

func examine(disk safefs.Dir) (domain.Space, error) {
	if err := unlessFull(tryWriting(disk, true)); err != nil {
		return domain.Space{}, err
	}
	return spaceOf(disk)
}

func spaceOf(disk safefs.Dir) (domain.Space, error) {
	var stat unix.Statfs_t
	if err := unix.Fstatfs(int(disk.File().Fd()), &stat); err != nil {
		return domain.Space{}, &os.PathError{Op: "statfs", Path: disk.Path(), Err: err}
	}
	block, reserved := uint64(stat.Frsize), stat.Bfree-min(stat.Bavail, stat.Bfree)
	return domain.Space{
		Bytes: int64((stat.Blocks - reserved) * block), FreeBytes: int64(stat.Bavail * block),
		Inodes: int64(stat.Files), FreeInodes: int64(stat.Ffree),
	}, nil
}

// CheckHost implements [ports.Examiner]. It tries what each launch does before anything of the tenant's is involved.
func (w *Warden) CheckHost(ctx context.Context, _ domain.CheckHost) error {
	if err := w.checkHost(ctx); !isStarved(err) { // that passes, and an unhealthy node would lose the containers that run
		return err
	}
	return nil
}

func (w *Warden) checkHost(ctx context.Context) error {
	err := cmp.Or(ctx.Err(), unlessFull(tryWriting(w.records, false))) // a tenant can fill a disk, or keep a sync waiting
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

func unlessFull(err error) error {
	if isFull(err) {
		return nil
	}
	return err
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
