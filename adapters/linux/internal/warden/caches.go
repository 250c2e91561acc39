package warden

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/domain"
)

// What follows an entry's id in the names of its other directories.
const (
	// unfinished is a download in progress.
	unfinished = "_tmp"
	// original holds an unpacked archive's own bytes, until they are uploaded.
	original = "_original"
)

// cachePath returns the directory that holds an entry, beneath its user's directory or, if it is public, its disk.
func cachePath(entry domain.CacheEntry) string {
	switch {
	case entry.Staged():
		return path.Join(stagingArea, entry.App.String(), fileCache)
	case entry.Visibility == domain.Application:
		return path.Join(appPath(entry.App), fileCache)
	default:
		return path.Join(fileCache, entry.Shelf.Path())
	}
}

// cacheOnDisk is [cachePath] from the top of the entry's disk.
func (w *Warden) cacheOnDisk(entry domain.CacheEntry) string {
	if entry.Visibility == domain.Public {
		return cachePath(entry)
	}
	if entry.Pooled {
		return path.Join(pooledPath(entry.Tenant.User), cachePath(entry))
	}
	trees := userPaths(entry.Tenant.User)
	holder := slices.IndexFunc(trees, func(tree string) bool {
		_, err := w.disks.local[entry.Disk].Stat(path.Join(tree, cachePath(entry), entryName(entry)))
		return err == nil
	})
	return path.Join(trees[max(holder, 0)], cachePath(entry))
}

func entryName(entry domain.CacheEntry) string { return strconv.FormatUint(uint64(entry.ID), 10) }

// entryPath returns where a resource lies on its disk.
func (w *Warden) entryPath(entry domain.CacheEntry) string {
	return path.Join(w.cacheOnDisk(entry), entryName(entry), entry.Name)
}

// enterFor returns the actor who owns an entry, for the caller to leave.
func (w *Warden) enterFor(entry domain.CacheEntry) (actor, error) {
	if entry.Visibility == domain.Public {
		return w.enterAsNode(), nil
	}
	if entry.Visibility == domain.Private {
		return w.enter(entry.Tenant, domain.AppID{})
	}
	return w.enter(entry.Tenant, entry.App)
}

// maker is who makes an actor's directories: its own uid, with the node's group.
func (w *Warden) maker(a actor) safefs.Owner {
	return safefs.Owner{UID: a.as.UID, GID: w.config.Node.GID}
}

// asMaker runs f with a maker's rights.
func asMaker(maker safefs.Owner, f func() error) error {
	return sandbox.OnThread(func(thread sandbox.Thread) error { return thread.As(maker, f) })
}

// openCache opens the directory for an entry, making what is missing of it.
func (w *Warden) openCache(ctx context.Context, entry domain.CacheEntry, a actor) (cache safefs.Dir, err error) {
	if entry.Visibility == domain.Public {
		return ensurePath(w.disks.local[entry.Disk], cachePath(entry), asOwner(w.config.Node), nodeDirMode)
	}
	if entry.Pooled {
		return w.openPooledCache(entry)
	}
	user, err := w.userDir(ctx, entry.Disk, entry.Tenant.User, a)
	if err != nil {
		return cache, err
	}
	defer user.Close()
	err = asMaker(w.maker(a), func() error {
		cache, err = ensureInUserDir(user, cachePath(entry), w.maker(a))
		return err
	})
	return cache, err
}

// ensureInUserDir opens an application's directory or a cache. The caller has only the maker's rights.
func ensureInUserDir(user safefs.Dir, name string, maker safefs.Owner) (safefs.Dir, error) {
	inApps, found := strings.CutPrefix(name, appCache+"/")
	if !found {
		return ensurePath(user, name, maker, appDirMode)
	}
	apps, err := user.EnsureOwned(appCache, maker, userDirMode)
	if err != nil {
		return safefs.Dir{}, err
	}
	defer apps.Close()
	return ensurePath(apps, inApps, maker, appDirMode)
}

// ensurePath gives each directory on a path exactly this owner and mode.
func ensurePath(top safefs.Dir, name string, owner safefs.Owner, mode uint32) (safefs.Dir, error) {
	first, rest, deeper := strings.Cut(name, "/")
	dir, err := top.EnsureOwned(first, owner, mode)
	if err != nil || !deeper {
		return dir, err
	}
	defer dir.Close()
	return ensurePath(dir, rest, owner, mode)
}

// inCaches calls f with the entry's cache on each disk, since a lost store may have left the id
// on another too. A fault of one of those others is no failure.
func (w *Warden) inCaches(entry domain.CacheEntry, f func(cache safefs.Dir) error) error {
	visit := func(disk, top safefs.Dir) error {
		if err := in(top, cachePath(entry), f); disk == w.disks.local[entry.Disk] || !isDiskFault(err) {
			return err
		}
		return nil
	}
	if entry.Visibility != domain.Public && !entry.Pooled {
		return w.eachUserDir(entry.Tenant, func(disk, user safefs.Dir, _ uint32) error { return visit(disk, user) })
	}
	d := w.disks.only(func(name string) bool { return name == entry.Disk || w.checkInService(name) == nil })
	return d.each(d.local, func(_ string, disk safefs.Dir) error {
		if entry.Pooled {
			return in(disk, pooledPath(entry.Tenant.User), func(user safefs.Dir) error { return visit(disk, user) })
		}
		return visit(disk, disk)
	})
}
