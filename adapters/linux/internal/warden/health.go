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
	if err != nil {
		w.withdraw(name)
		return domain.Space{}, err
	}
	return space, w.readmit(ctx, name)
}

func examine(disk safefs.Dir) (domain.Space, error) {
	if err := unlessFull(tryWriting(disk, true)); err != nil {
		return domain.Space{}, err
	}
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
	if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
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
