package safefs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Create makes a file that does not exist yet, open for appending.
func (d Dir) Create(name string, mode uint32) (*os.File, error) {
	return d.open(name, unix.O_WRONLY|unix.O_APPEND|unix.O_CREAT|unix.O_EXCL, mode, beneath)
}

// Extend opens a file for reading and appending, making it if need be.
func (d Dir) Extend(name string, mode uint32) (*os.File, error) {
	return d.open(name, unix.O_RDWR|unix.O_APPEND|unix.O_CREAT|unix.O_NONBLOCK|unix.O_NOCTTY, mode, beneath)
}

// Holds reports whether an open file is the one that has the name, and has no other.
func (d Dir) Holds(name string, file *os.File) bool {
	var named, opened unix.Stat_t
	return unix.Fstatat(d.fd(), name, &named, unix.AT_SYMLINK_NOFOLLOW) == nil && unix.Fstat(int(file.Fd()), &opened) == nil &&
		named.Dev == opened.Dev && named.Ino == opened.Ino && opened.Nlink == 1
}

// Remove removes a file, unless it is gone.
func (d Dir) Remove(name string) error {
	return unlessGone(d.wrap("remove", name, unix.Unlinkat(d.fd(), name, 0)))
}

// Write makes a file that does not exist yet.
func (d Dir) Write(name string, content []byte, mode uint32) error {
	file, err := d.Create(name, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

// Replace writes a file of the caller's own, so that a crash leaves the old content or the new.
func (d Dir) Replace(name string, content []byte, mode uint32) error {
	temporary := name + ".new"
	file, err := d.open(temporary, unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC, mode, beneath)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Chmod(fs.FileMode(mode)), file.Close()); err != nil {
		return err
	}
	return d.Rename(temporary, name)
}

// Read returns the content of what OpenRegular opens.
func (d Dir) Read(name string, uid uint32) ([]byte, error) {
	file, err := d.OpenRegular(name, uid)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// OpenRegular opens a regular file of this owner for reading. It never blocks.
func (d Dir) OpenRegular(name string, uid uint32) (*os.File, error) {
	return d.openChecked(name, beneath, func(inode Inode) error {
		if !inode.Regular || inode.UID != uid {
			return fmt.Errorf("not a regular file of uid %d", uid)
		}
		return nil
	})
}

// Tail returns at most the last limit bytes of what OpenRegular opens.
func (d Dir) Tail(name string, uid uint32, limit int64) ([]byte, error) {
	file, err := d.OpenRegular(name, uid)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(file, max(size-limit, 0), limit))
}
