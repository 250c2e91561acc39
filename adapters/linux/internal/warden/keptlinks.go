package warden

import (
	"context"
	"path"
	"slices"
	"strings"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// A directory that is kept for debugging is of little use without its resources. Those of the application move
// with it, and those of the caches may be evicted meanwhile. All here is a courtesy, and fails no cleanup.

// keptCached has second names for the caches' entries, beside the numbers of an application's visits.
const keptCached = "cached"

// keepCached points a working directory's links into the caches at second names, which go with the application.
func (c container) keepCached(ctx context.Context, work safefs.Dir) {
	w, kept := c.warden, path.Join(keptArea, c.Container.App().String(), keptCached)
	disks := w.disksInService()
	saved := work.Targets(ctx, func(target string) bool {
		disk, name := disks.holderOf(target)
		if !c.isCached(name) {
			return false
		}
		mirrored, _ := workOn(disks.hangs, disk, func() (bool, error) { return w.mirror(ctx, disks.local[disk], name, kept) == nil, nil })
		return mirrored
	})
	owner, err := work.Lstat(".")
	if len(saved) == 0 || err != nil {
		return
	}
	_ = asMaker(safefs.Owner{UID: owner.Uid, GID: owner.Gid}, func() error {
		return work.Relink(ctx, func(target string) string {
			if !saved[target] {
				return ""
			}
			disk, name := disks.holderOf(target)
			return disks.local[disk].Path(kept, name)
		})
	})
}

// isCached takes no file that would still be a pool uid's after its scrub, and no whole cache, whatever a tenant has linked to.
func (c container) isCached(name string) bool {
	caches := []string{fileCache, path.Join(stagingArea, c.Container.App().String(), fileCache)}
	if c.warden.pooling != noPooling {
		caches = append(caches, path.Join(pooledPath(c.Tenant.User), fileCache))
	}
	if c.Tenant.UID == 0 {
		for _, user := range userPaths(c.Tenant.User) {
			caches = append(caches, path.Join(user, fileCache))
		}
	}
	return path.Clean(name) == name && slices.ContainsFunc(caches, func(cache string) bool {
		entry, found := strings.CutPrefix(name, cache+"/")
		return found && strings.Contains(entry, "/")
	})
}

// mirror gives something on a disk the same path beneath another directory there, unless an earlier container has.
func (w *Warden) mirror(ctx context.Context, disk safefs.Dir, name, top string) error {
	if _, err := disk.Stat(path.Join(top, name)); err == nil {
		return nil
	}
	from, err := disk.Sub(path.Dir(name))
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := ensurePath(disk, path.Join(top, path.Dir(name)), asOwner(w.config.Node), privateMode)
	if err != nil {
		return err
	}
	defer to.Close()
	return from.Mirror(ctx, path.Base(name), to, asOwner(w.config.Node))
}

// relinkKept points links into an application's directories at where those have gone, on whichever disk.
func (w *Warden) relinkKept(ctx context.Context, app domain.AppID, tenant domain.Tenant) {
	disks, kept := w.disksInService(), path.Join(keptArea, app.String())
	moved := func(target string) string {
		disk, name := disks.holderOf(target)
		for _, user := range userPaths(tenant.User) {
			if rest, found := strings.CutPrefix(name, path.Join(user, appPath(app))+"/"); found {
				return findInVisits(disks.local[disk], kept, rest)
			}
		}
		return ""
	}
	_ = disks.inLocal(kept, func(visits safefs.Dir) error {
		names, err := visits.Names()
		for _, visit := range slices.DeleteFunc(names, func(name string) bool { return name == keptCached }) {
			_ = in(visits, visit, func(dir safefs.Dir) error { return dir.Relink(ctx, moved) })
		}
		return err
	})
}

// findInVisits returns "" if none has the name. No two have the same resource or container.
func findInVisits(disk safefs.Dir, kept, name string) string {
	visits, _ := listIn(disk, kept)
	for _, visit := range visits {
		if _, err := disk.Stat(path.Join(kept, visit, name)); err == nil {
			return disk.Path(kept, visit, name)
		}
	}
	return ""
}
