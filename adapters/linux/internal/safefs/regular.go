package safefs

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Inode is what decides whether an entry may be read for a tenant.
type Inode struct {
	Regular   bool
	Directory bool
	// Public means that its mode lets anyone read it.
	Public   bool
	UID      uint32
	Number   uint64
	Links    uint64
	Size     int64
	Modified time.Time
}

func inodeOf(stat *unix.Stat_t) Inode {
	return Inode{
		Regular: stat.Mode&unix.S_IFMT == unix.S_IFREG, Directory: stat.Mode&unix.S_IFMT == unix.S_IFDIR,
		Public: stat.Mode&0o444 == 0o444, UID: stat.Uid, Number: stat.Ino,
		Links: uint64(stat.Nlink), //nolint:unconvert // it is narrower on arm64
		Size:  stat.Size, Modified: time.Unix(stat.Mtim.Unix()),
	}
}

// Inode describes a child itself, never what it links to.
func (d Dir) Inode(name string) (Inode, error) {
	stat, err := d.Lstat(name)
	return inodeOf(&stat), err
}

// Within is [Dir.Sub] on the same mount, since a tenant's own file system could hang its reader.
func (d Dir) Within(name string) (Dir, error) {
	file, err := d.open(name, unix.O_RDONLY|unix.O_DIRECTORY, 0, beneath|unix.RESOLVE_NO_XDEV)
	return Dir{file}, err
}

// OpenIf opens a file on the same mount for reading, if check accepts what was opened. It never blocks.
func (d Dir) OpenIf(name string, check func(Inode) error) (*os.File, error) {
	return d.openChecked(name, beneath|unix.RESOLVE_NO_XDEV, check)
}

func (d Dir) openChecked(name string, resolve uint64, check func(Inode) error) (*os.File, error) {
	file, err := d.open(name, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY, 0, resolve)
	if err != nil {
		return nil, err
	}
	var stat unix.Stat_t
	if err = unix.Fstat(int(file.Fd()), &stat); err == nil {
		err = check(inodeOf(&stat))
	}
	if err != nil {
		file.Close()
		return nil, d.wrap("open", name, err)
	}
	return file, nil
}

// IsBeingWritten reports whether a process has a file open for writing, as far as its file system can tell.
func IsBeingWritten(file *os.File) bool {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK) // or else closing the file does
	}
	return errors.Is(err, unix.EAGAIN)
}

// Each visits the directory's names without holding them all. It goes on after a failure, and returns the first.
func (d Dir) Each(ctx context.Context, visit func(name string) error) error {
	listing, err := d.Sub(".") // with an offset of its own
	if err != nil {
		return err
	}
	defer listing.Close()
	return listing.each(ctx, visit)
}

// Lstat is [Dir.Inode] with all that the kernel tells.
func (d Dir) Lstat(name string) (stat unix.Stat_t, _ error) {
	err := unix.Fstatat(d.fd(), name, &stat, unix.AT_SYMLINK_NOFOLLOW|unix.AT_NO_AUTOMOUNT)
	return stat, d.wrap("stat", name, err)
}
