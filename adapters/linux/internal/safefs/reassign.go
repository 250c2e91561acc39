package safefs

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	lustreMagic = 0x0bd00bd0
	gpfsMagic   = 0x47504653
)

// foreignKinds are the file systems that hold no files, or that other hosts may share. There a uid is not one tenant.
var foreignKinds = []uint32{
	unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC,
	unix.V9FS_MAGIC, unix.FUSE_SUPER_MAGIC, unix.AUTOFS_SUPER_MAGIC, lustreMagic, gpfsMagic,
	unix.PROC_SUPER_MAGIC, unix.SYSFS_MAGIC, unix.CGROUP_SUPER_MAGIC, unix.CGROUP2_SUPER_MAGIC,
}

// Reassign gives what a uid owns beneath a directory to someone else. Unlike [Dir.HandOver] it is for a
// directory that others use too: it removes nothing, and touches nothing of theirs. A directory of the
// uid's that is nested too deep to walk is closed to all but its new owner.
func (d Dir) Reassign(ctx context.Context, from uint32, to Owner) error {
	return d.reassignIn(ctx, ".", from, to, 0)
}

func (d Dir) reassignIn(ctx context.Context, name string, from uint32, to Owner, depth int) error {
	pin, err := d.Pin(name)
	if err != nil {
		return UnlessMissing(err)
	}
	defer pin.Close()
	var kind unix.Statfs_t
	if err := unix.Fstatfs(int(pin.Fd()), &kind); err != nil || slices.Contains(foreignKinds, uint32(kind.Type)) {
		return d.wrap("statfs", name, err)
	}
	dir, err := Dir{pin}.Sub(".")
	if err != nil {
		return UnlessMissing(err)
	}
	defer dir.Close()
	if depth == maxDepth {
		if owner, err := dir.OwnerOf("."); err != nil || owner != from {
			return err
		}
		return dir.Give(to, 0o700)
	}
	err = dir.each(ctx, func(child string) error {
		var stat unix.Stat_t
		switch err := unix.Fstatat(dir.fd(), child, &stat, unix.AT_SYMLINK_NOFOLLOW|unix.AT_NO_AUTOMOUNT); {
		case errors.Is(err, unix.EACCES): // only a user's FUSE mount refuses root
			return nil
		case err != nil:
			return unlessGone(dir.wrap("stat", child, err))
		case stat.Mode&unix.S_IFMT == unix.S_IFDIR:
			return dir.reassignIn(ctx, child, from, to, depth+1)
		case stat.Uid == from:
			return unlessGone(dir.handOverFile(child, from, to))
		default:
			return nil
		}
	})
	if depth > 0 {
		err = cmp.Or(err, dir.handOverFile(".", from, to))
	}
	return unlessGone(err)
}

// GiveAll gives away a whole tree, which nobody else can reach. Its top is root's until all else is the new owner's.
func (d Dir) GiveAll(ctx context.Context, to Owner) error {
	if err := d.chown(".", Owner{}); err != nil {
		return err
	}
	return d.giveBeneath(ctx, to)
}

func (d Dir) giveBeneath(ctx context.Context, to Owner) error {
	entries, err := d.file.ReadDir(0)
	for _, entry := range entries {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if !entry.IsDir() {
			err = d.chown(entry.Name(), to)
		} else if below, failure := d.Sub(entry.Name()); failure != nil {
			err = failure
		} else {
			err = below.giveBeneath(ctx, to)
			below.Close()
		}
	}
	if err != nil {
		return err
	}
	return d.chown(".", to)
}

func (d Dir) chown(name string, to Owner) error {
	return d.wrap("give away", name, unix.Fchownat(d.fd(), name, int(to.UID), int(to.GID), unix.AT_SYMLINK_NOFOLLOW))
}
