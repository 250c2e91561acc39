// Package tree writes files under a directory that their names and links cannot escape.
package tree

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
	"time"
)

// maxPath is the longest path that Linux's programs can open.
const maxPath = 4095

var (
	// ErrOutside reports an entry whose name, or a link on its way, leaves the tree.
	ErrOutside = errors.New("it leads outside the resource's directory")
	// ErrTooLarge reports a tree that exceeds its [Limits].
	ErrTooLarge = errors.New("the resource is too large")
)

// Modes are the permissions of all in a tree that has none of its own, whatever the umask.
type Modes struct{ Dir, File fs.FileMode }

// Limits bound a tree. Holes count as bytes, and implied directories as entries.
type Limits struct{ Bytes, Entries int64 }

// Entry describes something to write. It replaces an earlier entry of its name,
// unless that is a directory with contents. Missing parents are made.
type Entry struct {
	// Name is slash-separated. Leading slashes are dropped, as tar and unzip drop them.
	Name string
	// Modified is left at the present if it is zero.
	Modified time.Time
	// Size is a file's length. Its reader must hold to it. If it is negative, the bytes are counted as they come.
	Size int64
	// Sparse turns a file's runs of zeros into holes.
	Sparse bool
	// Mode, unless zero, takes the place of the tree's.
	Mode fs.FileMode
}

// Writer writes one tree. After an error, only Close may be called.
type Writer struct {
	root     *os.Root
	ownsRoot bool
	modes    Modes
	limits   Limits
	progress func() error
	room     *Room

	scribes scribes
	cursor  cursor
	used    Limits
	onDisk  int64
}

// NewWriter returns a Writer for root. It calls progress after each small piece
// of work, from several goroutines, and stops if that fails.
func NewWriter(root *os.Root, modes Modes, limits Limits, progress func() error) *Writer {
	return &Writer{root: root, modes: modes, limits: limits, progress: progress}
}

// Within has the Writer stop before it fills its disk.
func (w *Writer) Within(room *Room) *Writer {
	w.room = room
	return w
}

// Descend makes a directory and confines all later entries to it.
func (w *Writer) Descend(name string) error {
	if err := w.Dir(Entry{Name: name}); err != nil {
		return err
	}
	root, err := w.root.OpenRoot(name)
	if err != nil {
		return err
	}
	err = w.Close()
	w.root, w.ownsRoot = root, true
	return err
}

// Close finishes the tree. It leaves the root that NewWriter was given open.
func (w *Writer) Close() error {
	err := errors.Join(w.Flush(), w.cursor.leave())
	if w.ownsRoot {
		err = errors.Join(err, w.root.Close())
	}
	return err
}

// Bytes returns the length of the tree's files, without holes and counting hard links once.
func (w *Writer) Bytes() int64 { return w.onDisk }

// Limits returns what the whole tree may hold.
func (w *Writer) Limits() Limits { return w.limits }

// Progress reports work that writes nothing. It fails if the Writer should stop.
func (w *Writer) Progress() error { return w.progress() }

// CheckRoom fails if so many more entries and bytes would exceed the limits.
func (w *Writer) CheckRoom(entries, bytes int64) error {
	if entries > w.limits.Entries-w.used.Entries {
		return fmt.Errorf("%w: the limit is %d entries", ErrTooLarge, w.limits.Entries)
	}
	if bytes < 0 || bytes > w.limits.Bytes-w.used.Bytes {
		return fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, w.limits.Bytes)
	}
	return nil
}

// Dir writes a directory. One that exists keeps its contents.
func (w *Writer) Dir(entry Entry) error {
	return w.add(entry, func(parent *os.Root, base string) error {
		if info, err := parent.Lstat(base); err != nil || !info.IsDir() {
			if err := w.mkdir(parent, base, cmp.Or(entry.Mode, w.modes.Dir)); err != nil {
				return err
			}
		} else if entry.Mode != 0 {
			if err := parent.Chmod(base, entry.Mode); err != nil {
				return err
			}
		}
		if base == "." && !entry.Modified.IsZero() {
			w.cursor.modified = entry.Modified
		}
		return setModified(parent, base, entry.Modified)
	})
}

// Symlink writes a symbolic link. It may point anywhere, as a virtual
// environment's link to its interpreter does, but no entry can follow it out.
func (w *Writer) Symlink(entry Entry, target string) error {
	return w.add(entry, func(parent *os.Root, base string) error { return parent.Symlink(target, base) })
}

// Link writes a hard link to an earlier entry.
func (w *Writer) Link(entry Entry, target string) error {
	return w.add(entry, func(_ *os.Root, base string) error {
		from, err := localName(target)
		if err != nil {
			return err
		}
		to := path.Join(w.cursor.name, base)
		if from == to {
			// tar records a file that it was given twice as a link to itself.
			_, err = w.root.Lstat(from)
		} else {
			err = w.root.Link(from, to)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("it is a hard link to %q, which does not come before it", target)
		}
		return plain(err)
	})
}

// add runs create in an entry's directory, and again if something was in its way.
func (w *Writer) add(entry Entry, create func(parent *os.Root, base string) error) (err error) {
	defer func() { err = blame(entry.Name, err) }()
	name, err := localName(entry.Name)
	if err != nil {
		return err
	}
	if err := w.admit(max(entry.Size, 0)); err != nil {
		return err
	}
	if err := w.enter(path.Dir(name)); err != nil {
		return plain(err)
	}
	err = create(w.cursor.dir, path.Base(name))
	if errors.Is(err, fs.ErrExist) {
		if err := w.Flush(); err != nil { // what is in the way needs its whole length
			return err
		}
		if err = w.remove(path.Base(name)); err == nil {
			err = create(w.cursor.dir, path.Base(name))
		}
		// The way to the cursor may have led through what was replaced.
		err = errors.Join(plain(err), w.cursor.leave())
	}
	return err
}

// entryError is a failure that names its entry.
type entryError struct{ error }

func (e entryError) Unwrap() error { return e.error }

// blame leaves alone the failure of an earlier entry, which a scribe has met only now.
func blame(name string, err error) error {
	if _, named := errors.AsType[entryError](err); named || err == nil {
		return err
	}
	return entryError{fmt.Errorf("%.300q: %w", name, err)}
}

// admit counts one entry against the limits.
func (w *Writer) admit(size int64) error {
	if err := w.CheckRoom(1, size); err != nil {
		return err
	}
	w.used.Entries++
	w.used.Bytes += size
	return cmp.Or(w.room.takeEntry(), w.progress())
}

func (w *Writer) mkdir(parent *os.Root, base string, mode fs.FileMode) error {
	if err := parent.Mkdir(base, mode.Perm()); err != nil {
		return err
	}
	return parent.Chmod(base, mode)
}

func (w *Writer) remove(base string) error {
	info, err := w.cursor.dir.Lstat(base)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && info.Mode().IsRegular() && stat.Nlink == 1 {
		w.onDisk -= min(info.Size(), stat.Blocks*512, w.onDisk)
	}
	return w.cursor.dir.Remove(base)
}

func setModified(dir *os.Root, name string, modified time.Time) error {
	if modified.IsZero() {
		return nil
	}
	return dir.Chtimes(name, time.Time{}, modified)
}

func localName(name string) (string, error) {
	name = path.Clean(strings.TrimLeft(name, "/"))
	if name == ".." || strings.HasPrefix(name, "../") {
		return "", ErrOutside
	}
	if len(name) > maxPath {
		return "", syscall.ENAMETOOLONG
	}
	return name, nil
}

// plain reduces a failure of [os.Root] to its cause. The only one that is not
// the kernel's is an escape, for which os exports no error.
func plain(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	_, isPath := errors.AsType[*fs.PathError](err)
	_, isLink := errors.AsType[*os.LinkError](err)
	if (isPath || isLink) && !errors.Is(err, fs.ErrClosed) {
		return ErrOutside
	}
	return err
}
