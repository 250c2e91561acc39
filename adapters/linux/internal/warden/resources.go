package warden

import (
	"cmp"
	"context"
	"errors"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/adapters/linux/internal/wire"
	"bobbin/adapters/linux/internal/worker"
	"bobbin/domain"
)

// Fetch implements [ports.Resources]. Under simple authentication the user's name is all that HDFS asks for.
func (w *Warden) Fetch(ctx context.Context, request domain.Fetch, _ []byte) (domain.Download, error) {
	size, err := w.fetch(ctx, request)
	return domain.Download{Bytes: size}, err
}

func (w *Warden) fetch(ctx context.Context, request domain.Fetch) (int64, error) {
	entry := request.Entry
	if err := cmp.Or(ctx.Err(), w.grant.Fetch(entry)); err != nil {
		return 0, err
	}
	download := worker.Request{
		Source: request.Source, Visibility: entry.Visibility, User: entry.Tenant.User,
		Settings: w.config.FileSystems, Delegated: w.config.CallerFiles && entry.Visibility != domain.Public,
	}
	if entry.Visibility == domain.Public {
		entry.Tenant, download.User = domain.Tenant{}, cmp.Or(w.config.Node.Name, "yarn")
	}
	endTurn, err := w.turns.take(ctx, entry.ID.Subject())
	if err != nil {
		return 0, err
	}
	defer endTurn()
	var a actor
	if entry.Visibility == domain.Public {
		a = w.enterAsNode()
	} else if a, err = w.enter(entry.Tenant); err != nil {
		return 0, err
	}
	defer a.leave()
	cache, err := w.openCache(ctx, entry, a)
	if err != nil {
		return 0, err
	}
	defer cache.Close()
	size, err := w.fill(ctx, cache, entry, a, download)
	if errors.Is(err, wire.ErrLost) && ctx.Err() == nil { // another download may have been the death of the worker
		size, err = w.fill(ctx, cache, entry, a, download)
	}
	return size, err
}

func (w *Warden) openCache(ctx context.Context, entry domain.CacheEntry, a actor) (cache safefs.Dir, err error) {
	if entry.Visibility == domain.Public {
		return w.nodeDir(entry.Disk, publicCache)
	}
	user, err := w.userDir(ctx, entry.Disk, entry.Tenant.User, a)
	if err != nil {
		return cache, err
	}
	defer user.Close()
	err = asTenant(a, func() error {
		if entry.Visibility == domain.Application {
			app, err := ensureAppDir(user, entry.App)
			if err != nil {
				return err
			}
			app.Close()
		}
		cache, err = user.Ensure(cachePath(entry), appDirMode)
		return err
	})
	return cache, err
}

func asTenant(a actor, f func() error) error {
	return sandbox.OnThread(func(thread sandbox.Thread) error { return thread.As(a.as.owner(), f) })
}

// fill downloads under a temporary name, so that an entry with its real name is always whole.
func (w *Warden) fill(ctx context.Context, cache safefs.Dir, entry domain.CacheEntry, a actor, download worker.Request) (int64, error) {
	if err := removeEntry(ctx, cache, entry); err != nil {
		return 0, err
	}
	name := entryName(entry)
	var dir safefs.Dir
	err := asTenant(a, func() (err error) {
		dir, err = cache.Ensure(name+unfinished, privateMode)
		return err
	})
	if err != nil {
		return 0, err
	}
	defer dir.Close()
	size, err := w.workers.fetch(ctx, a, download, dir.File())
	if err != nil {
		return 0, err
	}
	return size, asTenant(a, func() error {
		if entry.Visibility == domain.Public {
			if err := dir.File().Chmod(nodeDirMode); err != nil {
				return err
			}
		}
		return cache.Rename(name+unfinished, name)
	})
}

func removeEntry(ctx context.Context, cache safefs.Dir, entry domain.CacheEntry) error {
	return errors.Join(cache.RemoveAll(ctx, entryName(entry)), cache.RemoveAll(ctx, entryName(entry)+unfinished))
}

// RemoveResource implements [ports.Resources].
func (w *Warden) RemoveResource(ctx context.Context, request domain.RemoveResource) error {
	entry := request.Entry
	endTurn, err := w.turns.take(ctx, entry.ID.Subject())
	if err != nil {
		return err
	}
	defer endTurn()
	remove := func(cache safefs.Dir) error {
		err := removeEntry(ctx, cache, entry)
		if err == nil && entry.Visibility == domain.Private { // nothing else would find one that a power loss brought back
			err = cache.Sync()
		}
		return err
	}
	if entry.Visibility != domain.Public {
		return w.inUserDirs(entry.Tenant, cachePath(entry), remove)
	}
	return onEach(w.disks.local, publicCache, remove) // a lost store may have left the id on another disk too
}
