package safefs

import (
	"context"

	"golang.org/x/sys/unix"
)

// BlockSize is the unit in which stat(2) counts what a file takes.
const BlockSize = 512

// deepestUsage bounds the descriptors that [Dir.Usage] holds.
const deepestUsage = 1024

// Usage is what files take of their file system.
type Usage struct{ Bytes, Inodes int64 }

// Device returns the number of the directory's file system.
func (d Dir) Device() (uint64, error) {
	var stat unix.Stat_t
	err := unix.Fstat(d.fd(), &stat)
	return stat.Dev, d.wrap("stat", ".", err)
}

// Usage sums an entry and all beneath it, as du(1) does. What it cannot read counts for nothing.
func (d Dir) Usage(ctx context.Context, name string) (total Usage) {
	linked := map[uint64]bool{}
	var add func(dir Dir, name string, depth int) error
	add = func(dir Dir, name string, depth int) error {
		var stat unix.Stat_t
		if err := unix.Fstatat(dir.fd(), name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil || linked[stat.Ino] {
			return err
		}
		total = Usage{Bytes: total.Bytes + stat.Blocks*BlockSize, Inodes: total.Inodes + 1}
		if stat.Mode&unix.S_IFMT != unix.S_IFDIR || depth == deepestUsage {
			if stat.Nlink > 1 {
				linked[stat.Ino] = true
			}
			return nil
		}
		// Unlike enter, this changes no mode, since the tree is in use.
		sub, err := dir.Within(name)
		if err != nil {
			return err
		}
		defer sub.Close()
		return sub.each(ctx, func(name string) error { return add(sub, name, depth+1) })
	}
	_ = add(d, name, 0)
	return total
}
