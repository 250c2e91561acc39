package safefs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"

	"golang.org/x/sys/unix"
)

// Share takes a shared lock on the directory until it is closed, unless someone has it alone or the file system has no locks.
func (d Dir) Share() {
	d.control(func(fd int) { _ = unix.Flock(fd, unix.LOCK_SH|unix.LOCK_NB) })
}

// AnchorName is the entry that [Dir.Anchor] makes.
const AnchorName = ".bobbin-anchor"

// Anchor makes an entry of a kind that cleaners leave alone, if it can, so that they never find the directory empty.
func (d Dir) Anchor() {
	d.control(func(fd int) { _ = unix.Mknodat(fd, AnchorName, unix.S_IFSOCK, 0) })
}

// Discard removes a file if it can. The directory may be closed meanwhile.
func (d Dir) Discard(name string) {
	d.control(func(fd int) { _ = unix.Unlinkat(fd, name, 0) })
}

// control calls f unless the directory is closed, and keeps it open meanwhile.
func (d Dir) control(f func(fd int)) {
	if raw, err := d.file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { f(int(fd)) })
	}
}

// Times are the access and modification times that a file is given.
type Times [2]unix.Timespec

// The times by which a file looks recent.
var (
	JustRead    = Times{{Nsec: unix.UTIME_NOW}, {Nsec: unix.UTIME_OMIT}}
	JustWritten = Times{{Nsec: unix.UTIME_NOW}, {Nsec: unix.UTIME_NOW}}
)

// Touch sets the times of an entry, if it can. The directory may be closed meanwhile.
func (d Dir) Touch(name string, times Times) {
	d.control(func(fd int) { _ = unix.UtimesNanoAt(fd, name, times[:], unix.AT_SYMLINK_NOFOLLOW) })
}

// TouchAll is [Dir.Touch] for all beneath the directory.
func (d Dir) TouchAll(ctx context.Context, times Times) {
	d.control(func(int) {
		_ = d.walk(ctx, ".", 0, func(dir Dir, name string) { dir.Touch(name, times) }) // what has gone needs no keeping
	})
}

// walk visits each name beneath a directory, as deep as [maxDepth], and goes on after a failure.
func (d Dir) walk(ctx context.Context, name string, depth int, visit func(dir Dir, name string)) (first error) {
	dir, err := d.Within(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	for ctx.Err() == nil {
		entries, err := dir.file.ReadDir(batchSize)
		for _, entry := range entries {
			visit(dir, entry.Name())
			if entry.Type() == fs.ModeDir && depth < maxDepth {
				first = cmp.Or(first, dir.walk(ctx, entry.Name(), depth+1, visit))
			}
		}
		if errors.Is(err, io.EOF) {
			return first
		} else if err != nil {
			return cmp.Or(first, err)
		}
	}
	return ctx.Err()
}
