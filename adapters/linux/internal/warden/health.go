package warden

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

const probePrefix = ".bobbin-probe-"

// CheckDisk implements [ports.Disks].
func (w *Warden) CheckDisk(ctx context.Context, request domain.CheckDisk) (domain.Space, error) {
	if err := cmp.Or(ctx.Err(), w.grant.CheckDisk(request.Disk)); err != nil {
		return domain.Space{}, err
	}
	disk := w.disks.local[request.Disk]
	if err := checkInPlace(disk); err != nil {
		return domain.Space{}, err
	}
	if err := tryWriting(disk); err != nil && !errors.Is(err, unix.ENOSPC) && !errors.Is(err, unix.EDQUOT) {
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

// checkInPlace fails unless the disk's path, by which containers reach their files, still leads to the open directory.
func checkInPlace(disk safefs.Dir) error {
	named, namedErr := os.Stat(disk.Path())
	opened, openedErr := disk.File().Stat()
	if err := cmp.Or(namedErr, openedErr); err != nil || os.SameFile(named, opened) {
		return err
	}
	return fmt.Errorf("%s has been replaced or unmounted since the node started", disk.Path())
}

func tryWriting(disk safefs.Dir) error {
	name := probePrefix + rand.Text()
	file, err := disk.Create(name, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := disk.Remove(name); err != nil { // at once, so that a crash during the sync leaves nothing
		return err
	}
	if _, err := file.WriteString(name); err != nil {
		return err
	}
	return file.Sync()
}
