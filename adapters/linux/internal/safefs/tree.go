package safefs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// maxDepth bounds the descriptors that a walk holds.
	maxDepth = 64
	// maxIdlePasses is how often a tree is emptied again when something keeps refilling it.
	maxIdlePasses = 3
	batchSize     = 1024
	hoistedPrefix = "deep:"
)

// RemoveAll removes an entry and all beneath it, whatever their modes and depth. It follows
// no link and crosses no mount. What is gone already, or goes meanwhile, is no error.
func (d Dir) RemoveAll(ctx context.Context, name string) error {
	for idle := 0; ; idle++ {
		r := removal{ctx: ctx}
		err := r.remove(d, name, 0)
		refilled := errors.Is(err, unix.ENOTEMPTY)
		if (r.hoisted || refilled && r.metHoisted) && ctx.Err() == nil {
			idle = 0
		} else if !refilled || idle == maxIdlePasses {
			return err
		}
	}
}

// Prune removes a directory if it is empty, and otherwise does nothing.
func (d Dir) Prune(name string) {
	if parent, err := d.Sub(path.Dir(name)); err == nil {
		defer parent.Close()
		_ = unix.Unlinkat(parent.fd(), path.Base(name), unix.AT_REMOVEDIR)
	}
}

// removal is one pass over a tree.
type removal struct {
	ctx context.Context
	top Dir
	// hoisted means that something too deep was moved to the top, for the next pass.
	hoisted bool
	// metHoisted means that another removal may be doing that.
	metHoisted bool
}

func (r *removal) remove(parent Dir, name string, depth int) error {
	r.metHoisted = r.metHoisted || depth == 1 && strings.HasPrefix(name, hoistedPrefix)
	err := unix.Unlinkat(parent.fd(), name, 0)
	if errors.Is(err, unix.EROFS) { // which the kernel says even if there is nothing to remove
		if _, err := parent.OwnerOf(name); err != nil {
			return unlessGone(err)
		}
	}
	if errors.Is(err, unix.EISDIR) {
		err = unix.Unlinkat(parent.fd(), name, unix.AT_REMOVEDIR)
	}
	if errors.Is(err, unix.ENOTEMPTY) {
		if err := r.empty(parent, name, depth); err != nil {
			return unlessGone(err)
		}
		err = unix.Unlinkat(parent.fd(), name, unix.AT_REMOVEDIR)
	}
	return unlessGone(parent.wrap("remove", name, err))
}

func (r *removal) empty(parent Dir, name string, depth int) error {
	dir, err := parent.enter(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	switch depth {
	case 0:
		r.top = dir
	case maxDepth:
		err := unix.Renameat(parent.fd(), name, r.top.fd(), hoistedPrefix+rand.Text())
		r.hoisted = r.hoisted || err == nil
		return parent.wrap("move", name, err)
	}
	return dir.each(r.ctx, func(child string) error { return r.remove(dir, child, depth+1) })
}

// enter opens a child that is about to be changed. Root needs no permission; an owner gives itself that.
func (d Dir) enter(name string) (Dir, error) {
	if os.Geteuid() != 0 {
		_ = unix.Fchmodat(d.fd(), name, 0o700, 0) // if this fails, so does what follows
	}
	return d.Within(name)
}

// each visits all entries even if some fail, and returns the first failure.
func (d Dir) each(ctx context.Context, visit func(name string) error) (first error) {
	for ctx.Err() == nil {
		names, err := d.file.Readdirnames(batchSize)
		for _, name := range names {
			first = cmp.Or(first, visit(name))
		}
		if errors.Is(err, io.EOF) {
			return first
		} else if err != nil {
			return cmp.Or(first, err)
		}
	}
	return ctx.Err()
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
