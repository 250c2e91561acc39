package safefs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// Relink points the links beneath a directory elsewhere. Those for which newTarget returns "" stay as they are.
func (d Dir) Relink(ctx context.Context, newTarget func(target string) string) (first error) {
	err := d.eachLink(ctx, func(dir Dir, name, target string) {
		if target = newTarget(target); target != "" {
			first = cmp.Or(first, dir.Remove(name), dir.Symlink(target, name, 0))
		}
	})
	return cmp.Or(first, err)
}

// Targets returns where the links beneath a directory lead, as far as it can be read, and wanted chooses them.
func (d Dir) Targets(ctx context.Context, wanted func(target string) bool) map[string]bool {
	targets := map[string]bool{}
	_ = d.eachLink(ctx, func(_ Dir, _, target string) {
		if !targets[target] && wanted(target) {
			targets[target] = true
		}
	})
	return targets
}

func (d Dir) eachLink(ctx context.Context, visit func(dir Dir, name, target string)) error {
	return d.walk(ctx, ".", 0, func(dir Dir, name string) {
		if isLink(dir.fd(), name) {
			if target, err := dir.Readlink(name); err == nil {
				visit(dir, name, target)
			}
		}
	})
}

// Mirror gives an entry, and all beneath it, a second name in another directory. What has one there stays.
func (d Dir) Mirror(ctx context.Context, name string, to Dir, owner Owner) error {
	return d.mirror(ctx, name, to, owner, 0)
}

func (d Dir) mirror(ctx context.Context, name string, to Dir, owner Owner, depth int) error {
	inode, err := d.Inode(name)
	if err != nil || depth > maxDepth {
		return err
	}
	if !inode.Directory {
		if err := unix.Linkat(d.fd(), name, to.fd(), name, 0); !errors.Is(err, fs.ErrExist) {
			return d.wrap("link", name, err)
		}
		return nil
	}
	from, err := d.Within(name)
	if err != nil {
		return err
	}
	defer from.Close()
	second, err := to.EnsureOwned(name, owner, 0o750)
	if err != nil {
		return err
	}
	defer second.Close()
	return from.each(ctx, func(child string) error { return from.mirror(ctx, child, second, owner, depth+1) })
}
