package warden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/domain"
)

// A submitter's pooled cache lies beneath a directory that only root can enter. Each of their containers sees it
// through an overlay of its own, so that it can change what it likes and no later one sees that.

// pooling is how a pooled entry comes to look like a lease's own. The later ways are the better.
type pooling uint8

const (
	noPooling pooling = iota
	// byOwner gives each entry to the lease that uses it, until the scrub.
	byOwner
	// byMapping leaves it the node's, and has the kernel show another owner.
	byMapping
)

func pooledPath(user string) string { return path.Join(pooledArea, userDirName(user)) }

// tryPooling picks the best way that all disks have. One that is full or failing has no say.
func (w *Warden) tryPooling() error {
	if len(w.config.Pool) == 0 {
		return nil
	}
	w.pooling = byOwner
	var mapping *os.File
	if sandbox.CanDetach() {
		mapping, _ = sandbox.NewMapping(asOwner(w.config.Node), asOwner(w.config.Pool[0])) // a site may forbid user namespaces
		defer mapping.Close()
	}
	d := w.disksInService()
	try := func(mapping *os.File) error {
		return d.each(d.local, func(_ string, disk safefs.Dir) error { return unless(isDiskFault, tryOverlay(disk, mapping)) })
	}
	if mapping != nil && try(mapping) == nil {
		w.pooling = byMapping
	} else if err := try(nil); err != nil {
		w.pooling = noPooling
		w.warn("each application fetches its PRIVATE resources anew, since a cache that outlives a lease needs Linux 5.10 or later, and local directories on a file system such as ext4 or XFS: " + err.Error())
	}
	return nil
}

func tryOverlay(disk safefs.Dir, mapping *os.File) error {
	const trial = asidePrefix + "trial"
	area, err := disk.EnsureOwned(pooledArea, safefs.Owner{}, privateMode)
	if err != nil {
		return err
	}
	defer area.Close()
	defer disk.Prune(pooledArea)
	remove := func() error { return area.RemoveAll(context.Background(), trial) }
	if err := remove(); err != nil {
		return err
	}
	lower, err := area.Ensure(trial+"/cache", privateMode)
	if err != nil {
		return err
	}
	defer lower.Close()
	own, err := area.Ensure(trial+"/own", privateMode)
	if err != nil {
		return err
	}
	defer own.Close()
	overlay, err := sandbox.Overlay(sandbox.Bind{Source: lower.File(), Target: lower.Path(), Mapping: mapping}, own, safefs.Owner{})
	if err == nil {
		err = sandbox.TryOverlay(overlay)
	}
	return cmp.Or(err, remove())
}

// mappingFor returns nil if entries are given to the lease instead. It lasts until the scrub.
func (w *Warden) mappingFor(a actor) (_ *os.File, err error) {
	a.mapping.Lock()
	defer a.mapping.Unlock()
	if a.mapping.File == nil && w.pooling == byMapping {
		a.mapping.File, err = sandbox.NewMapping(asOwner(w.config.Node), asOwner(a.as))
	}
	return a.mapping.File, err
}

// pooledOwner returns whose an entry must be for an actor to see it as its own.
func (w *Warden) pooledOwner(a actor) safefs.Owner {
	if w.pooling == byMapping {
		return asOwner(w.config.Node)
	}
	return asOwner(a.as)
}

func (w *Warden) openPooledCache(entry domain.CacheEntry) (safefs.Dir, error) {
	if w.pooling == noPooling {
		return safefs.Dir{}, errors.New("this host cannot keep a cache from one lease to the next")
	}
	area, err := w.disks.local[entry.Disk].EnsureOwned(pooledArea, safefs.Owner{}, privateMode)
	if err != nil {
		return area, err
	}
	defer area.Close()
	return ensurePath(area, path.Join(userDirName(entry.Tenant.User), cachePath(entry)), asOwner(w.config.Node), nodeDirMode)
}

// lendDraft returns a pooled draft as its worker is to see it, for the caller to close.
func (w *Warden) lendDraft(a actor, draft safefs.Dir) (*os.File, error) {
	mapping, err := w.mappingFor(a)
	if err != nil || mapping == nil {
		own, failure := draft.Pin(".")
		return own, cmp.Or(err, failure)
	}
	return sandbox.Bind{Source: draft.File(), Writable: true, Mapping: mapping}.Open()
}

// ownPooled gives a launch's pooled entries the owner that it needs. With a mapping they have that already.
func (l *launch) ownPooled(ctx context.Context) (err error) {
	for _, link := range l.Links {
		if link.Target.Pooled && err == nil {
			err = l.warden.giveEntry(ctx, link.Target, l.warden.pooledOwner(l.actor), anyOwner)
		}
	}
	return err
}

// giveEntry changes the owner of an entry whose present one is chosen.
func (w *Warden) giveEntry(ctx context.Context, entry domain.CacheEntry, to safefs.Owner, chosen func(owner uint32) bool) error {
	endTurn, err := w.turns.take(ctx, entry.ID.Subject())
	if err != nil {
		return err
	}
	defer endTurn()
	_, err = workOn(w.disks.hangs, entry.Disk, func() (any, error) {
		return nil, giveTree(ctx, w.disks.local[entry.Disk], path.Join(w.cacheOnDisk(entry), entryName(entry)), to, chosen)
	})
	return err
}

func giveTree(ctx context.Context, parent safefs.Dir, name string, to safefs.Owner, chosen func(owner uint32) bool) error {
	return in(parent, name, func(tree safefs.Dir) error {
		if owner, err := tree.OwnerOf("."); err != nil || owner == to.UID || !chosen(owner) {
			return err
		}
		return tree.GiveAll(ctx, to)
	})
}

func anyOwner(uint32) bool { return true }

// takeBackEvicted goes before an entry's removal. Its files may have second names in a kept directory, where no scrub looks.
func (w *Warden) takeBackEvicted(ctx context.Context, cache safefs.Dir, entry domain.CacheEntry) error {
	if !entry.Pooled || w.pooling != byOwner {
		return nil
	}
	return giveTree(ctx, cache, entryName(entry), asOwner(w.config.Node), anyOwner)
}

// takeBackPooled makes the node's what was given to a uid, or was on its way to or from one.
func (w *Warden) takeBackPooled(ctx context.Context, uid domain.UID) error {
	if w.pooling != byOwner {
		return nil
	}
	d := w.disksInService()
	return d.each(d.local, func(name string, disk safefs.Dir) error {
		entries, err := w.pooledEntries(name, disk)
		for _, entry := range entries {
			err = errors.Join(err, w.giveEntry(ctx, entry, asOwner(w.config.Node), func(owner uint32) bool { return owner == uint32(uid) || owner == 0 }))
		}
		return err
	})
}

func (w *Warden) pooledEntries(name string, disk safefs.Dir) (all []domain.CacheEntry, err error) {
	users, err := listIn(disk, pooledArea)
	for _, user := range slices.DeleteFunc(users, isAside) {
		pattern := domain.CacheEntry{Disk: name, Visibility: domain.Private, Tenant: domain.Tenant{User: userOf(user)}, Pooled: true}
		err = errors.Join(err, in(disk, pooledPath(pattern.Tenant.User), func(cache safefs.Dir) error {
			entries, err := entriesIn(cache, pattern)
			all = append(all, entries...)
			return err
		}))
	}
	return all, err
}

// pooledCache returns where a launch sees an entry's cache, or "" if that is not pooled.
func (w *Warden) pooledCache(entry domain.CacheEntry) string {
	if !entry.Pooled {
		return ""
	}
	return w.disks.local[entry.Disk].Path(pooledPath(entry.Tenant.User))
}

// openPooled returns the overlay on one of a launch's pooled caches.
func (l *launch) openPooled(target, name string) (sandbox.Bind, error) {
	w := l.warden
	at := slices.IndexFunc(l.Links, func(link domain.Link) bool { return w.pooledCache(link.Target) == target })
	cache, cacheErr := l.keep(w.disks.local[l.Links[at].Target.Disk].Sub(pooledPath(l.Tenant.User)))
	mapping, mappingErr := w.mappingFor(l.actor)
	own, err := l.makePrivate(name, safefs.Owner{}, privateMode)
	if err := cmp.Or(cacheErr, mappingErr, err); err != nil {
		return sandbox.Bind{}, fmt.Errorf("open the submitter's cache: %w", err)
	}
	return sandbox.Overlay(sandbox.Bind{Source: cache.File(), Target: target, Mapping: mapping}, safefs.AsDir(own), asOwner(l.actor.as))
}
