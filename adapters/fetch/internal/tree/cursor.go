package tree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"time"
)

// cursor is the directory of the latest entry. Keeping it open spares its
// neighbours the walk from the root, which costs a system call per component.
type cursor struct {
	dir  *os.Root // nil if there is none
	name string
	// modified is put back on leaving, so that a directory keeps its entry's
	// time without a list of all directories to visit at the end.
	modified time.Time
}

func (c *cursor) leave() error {
	if c.dir == nil {
		return nil
	}
	err := errors.Join(setModified(c.dir, ".", c.modified), c.dir.Close())
	*c = cursor{}
	return err
}

// enter moves the cursor to a directory, making it if need be.
func (w *Writer) enter(name string) error {
	if w.cursor.dir != nil && w.cursor.name == name {
		return nil
	}
	// With the dot it is the kernel that refuses a file, in a way that plain understands.
	dir, err := w.root.OpenRoot(name + "/.")
	if errors.Is(err, fs.ErrNotExist) && name != "." {
		dir, err = w.makeImplied(name)
	}
	if err != nil {
		return err
	}
	err = w.cursor.leave()
	w.cursor = cursor{dir: dir, name: name}
	if err != nil || name == "." && !w.ownsRoot {
		return err // the caller's directory need not be ours to stamp
	}
	info, err := dir.Stat(".")
	if err != nil {
		return err
	}
	w.cursor.modified = info.ModTime()
	return nil
}

// makeImplied makes a directory that has no entry of its own.
func (w *Writer) makeImplied(name string) (*os.Root, error) {
	if err := w.admit(0); err != nil {
		return nil, err
	}
	if err := w.enter(path.Dir(name)); err != nil {
		return nil, err
	}
	if err := w.mkdir(w.cursor.dir, path.Base(name), w.modes.Dir); errors.Is(err, fs.ErrExist) {
		return nil, errors.New("its path leads through a link to nothing")
	} else if err != nil {
		return nil, err
	}
	return w.cursor.dir.OpenRoot(path.Base(name))
}
