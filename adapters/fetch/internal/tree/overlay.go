package tree

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"bobbin/domain/images"
)

// Whiteout hides what lower layers of an overlay have under a name. What this tree has there stays.
func (w *Writer) Whiteout(name string) error {
	return w.add(Entry{Name: name}, func(parent *os.Root, base string) error {
		switch info, err := parent.Lstat(base); {
		case errors.Is(err, fs.ErrNotExist):
			return within(parent, ".", func(fd int) error { return unix.Mknodat(fd, base, unix.S_IFCHR, 0) })
		case err == nil && info.IsDir():
			return within(parent, base, makeOpaque)
		default:
			return err
		}
	})
}

// Opaque hides what lower layers have within a directory, which it makes if need be.
func (w *Writer) Opaque(name string) error {
	return w.add(Entry{Name: name}, func(parent *os.Root, base string) error {
		if err := w.mkdir(parent, base, w.modes.Dir); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		return within(parent, base, makeOpaque)
	})
}

func makeOpaque(fd int) error { return unix.Fsetxattr(fd, images.OpaqueAttribute, []byte("y"), 0) }

func within(parent *os.Root, name string, f func(fd int) error) error {
	dir, err := parent.OpenFile(name, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return plain(err)
	}
	defer func() { _ = dir.Close() }()
	return f(int(dir.Fd()))
}

// LayerMode returns the mode that an entry of an image keeps: no setuid or setgid, and enough for its owner to fill and remove it.
func LayerMode(bits int64, isDir bool) fs.FileMode {
	mode := fs.FileMode(bits)&fs.ModePerm | 0o400
	if isDir && bits&unix.S_ISVTX != 0 {
		mode |= fs.ModeSticky
	}
	if isDir {
		mode |= 0o700
	}
	return mode
}
