// Package safefs works on trees that tenants can write, for a caller that may be root.
//
// It is stricter than os.Root, which follows links that stay inside the root,
// crosses mounts, and holds a descriptor for each level of a tree that it removes.
package safefs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// Dir is an open directory. No name given to it is resolved through a link, or out of it.
type Dir struct{ file *os.File }

// Owner is whose a file is.
type Owner struct{ UID, GID uint32 }

// Open opens a directory whose path is trusted.
func Open(dir string) (Dir, error) {
	file, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	return Dir{file}, err
}

// OpenReal opens a directory by a path that had no link in it, and fails if it has one now.
func OpenReal(dir string) (Dir, error) {
	file, err := openReal(dir, unix.O_RDONLY|unix.O_DIRECTORY)
	return Dir{file}, err
}

// PinReal is to [Dir.Pin] what OpenReal is to [Dir.Sub].
func PinReal(name string) (*os.File, error) { return openReal(name, unix.O_PATH) }

func openReal(name string, flags int) (*os.File, error) {
	root, err := Open("/")
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.open("."+name, flags, 0, beneath)
}

// Close does nothing to a zero Dir.
func (d Dir) Close() { _ = d.file.Close() }

// File returns the directory as a file, which is closed with it.
func (d Dir) File() *os.File { return d.file }

// Path is for messages, and for processes that work by path.
func (d Dir) Path(names ...string) string {
	return path.Join(append([]string{d.file.Name()}, names...)...)
}

func (d Dir) fd() int { return int(d.file.Fd()) }

func (d Dir) wrap(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: shorten(d.Path(name)), Err: err}
}

// shorten keeps the path of a very deep file from filling a message.
func shorten(name string) string {
	const keep = 200
	if len(name) <= 2*keep {
		return name
	}
	return name[:keep] + "..." + name[len(name)-keep:]
}

const beneath = unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS

func (d Dir) open(name string, flags int, mode uint32, resolve uint64) (*os.File, error) {
	for {
		fd, err := openBeneath(d.fd(), name, unix.OpenHow{Flags: uint64(flags | unix.O_CLOEXEC), Mode: uint64(mode), Resolve: resolve})
		if err == nil {
			return os.NewFile(uintptr(fd), d.Path(name)), nil
		}
		if !errors.Is(err, unix.EINTR) {
			return nil, d.wrap("open", name, err)
		}
	}
}

// Sub opens a directory beneath this one.
func (d Dir) Sub(name string) (Dir, error) {
	file, err := d.open(name, unix.O_RDONLY|unix.O_DIRECTORY, 0, beneath)
	return Dir{file}, err
}

// Pin opens a file or directory only to name it, as a mount's source or target.
func (d Dir) Pin(name string) (*os.File, error) { return d.open(name, unix.O_PATH, 0, beneath) }

// Missing reports whether an error means that no real directory has the name.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
}

// UnlessMissing returns nil for an error that is [Missing].
func UnlessMissing(err error) error {
	if Missing(err) {
		return nil
	}
	return err
}

// Mkdir makes one directory, with the caller's identity and umask.
func (d Dir) Mkdir(name string, mode uint32) error {
	return d.wrap("mkdir", name, unix.Mkdirat(d.fd(), name, mode))
}

// Ensure opens a path of directories, making those that are missing as Mkdir does.
func (d Dir) Ensure(name string, mode uint32) (Dir, error) {
	dir, err := d.Sub(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}
	parent := d
	if above, last := path.Split(path.Clean(name)); above != "" {
		if parent, err = d.Ensure(above, mode); err != nil {
			return Dir{}, err
		}
		defer parent.Close()
		name = last
	}
	if err := parent.Mkdir(name, mode); err != nil && !errors.Is(err, fs.ErrExist) {
		return Dir{}, err
	}
	return parent.Sub(name)
}

// EnsureOwned is Ensure for one name, which then gets exactly this owner and mode.
// If d is a tenant's, the caller must have only that tenant's rights.
func (d Dir) EnsureOwned(name string, owner Owner, mode uint32) (Dir, error) {
	dir, err := d.Ensure(name, 0o700)
	if err != nil {
		return Dir{}, err
	}
	if err := dir.Give(owner, mode); err != nil {
		dir.Close()
		return Dir{}, err
	}
	return dir, nil
}

// Give sets the directory's owner and mode.
func (d Dir) Give(owner Owner, mode uint32) error {
	var stat unix.Stat_t
	err := unix.Fstat(d.fd(), &stat)
	if err == nil && (stat.Uid != owner.UID || stat.Gid != owner.GID) {
		err = unix.Fchown(d.fd(), int(owner.UID), int(owner.GID))
	}
	if err == nil && stat.Mode&0o7777 != mode {
		err = unix.Fchmod(d.fd(), mode)
	}
	return d.wrap(fmt.Sprintf("give uid %d", owner.UID), ".", err)
}

// OwnerOf returns the uid of an entry itself, never of what it links to.
func (d Dir) OwnerOf(name string) (uint32, error) {
	inode, err := d.Inode(name)
	return inode.UID, err
}

// Stat describes a file or directory, and fails for a link.
func (d Dir) Stat(name string) (fs.FileInfo, error) {
	file, err := d.Pin(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Stat()
}

// Symlink makes a link, and the directories above it.
func (d Dir) Symlink(target, name string, dirMode uint32) error {
	name = path.Clean(name)
	if !strings.Contains(name, "/") {
		return d.wrap("link", name, unix.Symlinkat(target, d.fd(), name))
	}
	parent, err := d.Ensure(path.Dir(name), dirMode)
	if err != nil {
		return err
	}
	defer parent.Close()
	return parent.Symlink(target, path.Base(name), dirMode)
}

// Readlink returns the target of a link.
func (d Dir) Readlink(name string) (string, error) {
	target := make([]byte, unix.PathMax)
	n, err := unix.Readlinkat(d.fd(), name, target)
	return string(target[:max(n, 0)]), d.wrap("read the link", name, err)
}

// Rename renames an entry within the directory.
func (d Dir) Rename(from, to string) error {
	return d.wrap("rename", from, unix.Renameat(d.fd(), from, d.fd(), to))
}

// Move moves an entry to a name in another directory. It fails if that is taken.
func (d Dir) Move(name string, to Dir, newName string) error {
	if _, err := to.OwnerOf(newName); err == nil { // not every file system has RENAME_NOREPLACE
		return to.wrap("move to", newName, unix.EEXIST)
	}
	return d.wrap("move", name, unix.Renameat(d.fd(), name, to.fd(), newName))
}

// Names lists the directory.
func (d Dir) Names() ([]string, error) {
	listing, err := d.Sub(".") // with an offset of its own
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	return listing.file.Readdirnames(0)
}

// Sync makes the directory's entries durable.
func (d Dir) Sync() error { return d.file.Sync() }
