package warden

import (
	"context"
	"errors"
	"io/fs"
	"path"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// symlink is one name in a working directory.
type symlink struct {
	name, target string
	// wild means that it came from a wildcard, and so yields to whatever has the name.
	wild bool
}

// expand lists wildcards' children, last. That is the warden's work, since a tenant may be barred from the disk's top.
func (w *Warden) expand(links []domain.Link) ([]symlink, error) {
	var named, wild []symlink
	for _, link := range links {
		disk, target := w.disks.local[link.Target.Disk], w.entryPath(link.Target)
		if path.Base(link.Name) != "*" {
			named = append(named, symlink{name: link.Name, target: disk.Path(target)})
			continue
		}
		children, err := listIn(disk, target)
		if err != nil {
			return nil, err
		}
		for _, child := range children {
			wild = append(wild, symlink{name: child, target: disk.Path(target, child), wild: true})
		}
	}
	return append(named, wild...), nil
}

func (s symlink) makeIn(work safefs.Dir, yields bool) error {
	err := work.Symlink(s.target, s.name, workDirMode)
	if s.wild || yields {
		return unless(isTaken, err)
	}
	return err
}

// checkTargets returns an error of the kind [domain.Missing] for the links that would lead to nothing that its owner can read,
// or to a tree that has lost files.
func (w *Warden) checkTargets(ctx context.Context, links []domain.Link) error {
	var missing []domain.ResourceID
	for _, link := range links {
		usable, err := workOn(w.disks.hangs, link.Target.Disk, func() (bool, error) { return w.isUsable(ctx, link.Target) })
		switch {
		case w.checkInService(link.Target.Disk) != nil, safefs.Missing(err), isDiskFault(err), errors.Is(err, fs.ErrPermission), err == nil && !usable:
			missing = append(missing, link.Target.ID)
		case err != nil:
			return err
		}
	}
	if len(missing) > 0 {
		return domain.MissingResources(missing...)
	}
	return nil
}

func (w *Warden) isUsable(ctx context.Context, entry domain.CacheEntry) (bool, error) {
	disk, name := w.disks.local[entry.Disk], w.entryPath(entry)
	info, err := disk.Stat(name)
	if err != nil || info.Mode()&0o400 == 0 {
		return false, err
	} else if !info.IsDir() || !w.canBeGutted(entry) {
		return true, nil
	}
	tree, err := disk.Sub(path.Dir(name))
	if err != nil {
		return false, err
	}
	defer tree.Close()
	gutted, err := tree.IsGutted(ctx)
	return !gutted, err
}

// canBeGutted reports whether a tree's files are worth counting before each use. Only a cleaner of /tmp would take some from a pooled one.
func (w *Warden) canBeGutted(entry domain.CacheEntry) bool {
	return !entry.Pooled || w.layout.isTemporary(w.disks.local[entry.Disk].Path())
}
