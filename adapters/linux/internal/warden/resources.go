package warden

import (
	"cmp"
	"context"
	"errors"

	"bobbin/adapters/fetch"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/wire"
	"bobbin/adapters/linux/internal/worker"
	"bobbin/domain"
	"bobbin/domain/tags"
)

// Fetch implements [ports.Host].
func (w *Warden) Fetch(ctx context.Context, request domain.Fetch, tokens []byte) (domain.Download, error) {
	done, err := w.fetch(ctx, request, tokens)
	return done, blameHost(err)
}

func (w *Warden) fetch(ctx context.Context, request domain.Fetch, tokens []byte) (domain.Download, error) {
	entry := request.Entry
	if err := cmp.Or(ctx.Err(), w.checkInService(entry.Disk)); err != nil {
		return domain.Download{}, err
	}
	download := worker.Request{
		Source: request.Source, Visibility: entry.Visibility, User: entry.Tenant.User, Upload: request.Upload, Disk: w.config.Disks,
		Settings: w.config.FileSystems, Delegated: w.config.CallerFiles && entry.Visibility != domain.Public,
		Digest: entry.Pooled, Known: request.Known,
	}
	if w.config.Progress != nil {
		download.Progress = entry.ID
	}
	if err := w.addCredentials(ctx, request, tokens, &download); err != nil {
		return domain.Download{}, err
	}
	if request.Source.Type == domain.Manifest {
		return w.resolve(ctx, request, download)
	}
	endTurn, err := w.turns.take(ctx, entry.ID.Subject())
	if err != nil {
		return domain.Download{}, err
	}
	defer endTurn()
	fetcher := entry
	fetcher.Tenant = request.Tenant()
	a, err := w.enterFor(fetcher)
	if err != nil {
		return domain.Download{}, err
	}
	defer a.leave()
	return workOn(w.disks.hangs, entry.Disk, func() (domain.Download, error) {
		done, err := w.fill(ctx, entry, a, request.Tag, download)
		if errors.Is(err, wire.ErrLost) && ctx.Err() == nil { // another download may have been the death of the worker
			done, err = w.fill(ctx, entry, a, request.Tag, download)
		}
		return done, err
	})
}

func (w *Warden) addCredentials(ctx context.Context, request domain.Fetch, tokens []byte, download *worker.Request) error {
	switch {
	case request.Pull != nil:
		return w.preparePull(ctx, request, tokens, download)
	case request.Entry.Visibility == domain.Public:
		return w.lendLogin(ctx, download, request.Source.Scheme)
	default:
		download.Tokens = tokens
		return nil
	}
}

// lendLogin makes a PUBLIC download the node's. Its worker has the node's uid, and no process of that uid can look into it.
func (w *Warden) lendLogin(ctx context.Context, download *worker.Request, scheme string) (err error) {
	download.User = w.config.HadoopUser()
	if w.config.Kerberos == nil || !fetch.MayReachHDFS(scheme) {
		return nil
	}
	download.Kerberos = w.config.Kerberos
	download.Keytab, err = w.ReadSecret(ctx, w.config.Kerberos.Keytab)
	return err
}

// fill downloads under a temporary name, so that an entry with its real name is always whole.
func (w *Warden) fill(ctx context.Context, entry domain.CacheEntry, a actor, tag tags.Tag, download worker.Request) (domain.Download, error) {
	d := draft{entry: entry, maker: w.maker(a), upload: download.Upload, closed: download.Pull != nil}
	if entry.Pooled {
		d.maker = w.pooledOwner(a)
	}
	defer d.close()
	err := w.holdStaging(ctx, entry, entry.Disk, func() (err error) {
		if d.cache, err = w.openCache(ctx, entry, a); err != nil {
			return err
		}
		if err := removeEntry(ctx, d.cache, entry); err != nil {
			return err
		}
		return d.as(d.begin)
	})
	if err := cmp.Or(err, w.checkInService(entry.Disk)); err != nil { // if the disk has hung meanwhile, the uid may be another's by now
		return domain.Download{}, err
	}
	dir := d.dir.File()
	if entry.Pooled {
		if dir, err = w.lendDraft(a, d.dir); err != nil {
			return domain.Download{}, err
		}
		defer dir.Close()
	}
	done, err := w.workers.fetch(ctx, a, tag, download, dir)
	if domain.Cramped.Marks(err) || domain.Oversized.Marks(err) { // the neighbours may want the room at once
		_ = removeEntry(ctx, d.cache, entry) // or else the core's removal does
	}
	if err != nil {
		return domain.Download{}, err
	}
	if err := d.as(d.finish); err != nil {
		return done, err
	}
	if !w.canBeGutted(entry) {
		return done, nil
	}
	return done, in(d.cache, entryName(entry), func(whole safefs.Dir) error {
		if inode, err := whole.Inode(entry.Name); err != nil || !inode.Directory {
			return safefs.UnlessMissing(err)
		}
		return whole.NoteWhole(ctx)
	})
}

// draft is an entry under its temporary name. Its methods run within [draft.as].
type draft struct {
	entry domain.CacheEntry
	maker safefs.Owner
	// upload means that dir holds two directories, for the entry and for its original.
	upload bool
	// closed means that it is a part of an image, which may be private although it lies in the public cache.
	closed     bool
	cache, dir safefs.Dir
}

// as lends f the maker's rights, where a tenant could misdirect root.
func (d *draft) as(f func() error) error {
	if d.entry.Pooled {
		return f()
	}
	return asMaker(d.maker, f)
}

func (d *draft) close() {
	d.dir.Close()
	d.cache.Close()
}

func (d *draft) begin() (err error) {
	mode := uint32(privateMode)
	if d.entry.Visibility != domain.Public && !d.entry.Pooled {
		mode |= inheritGroup
	}
	if d.dir, err = d.cache.EnsureOwned(entryName(d.entry)+unfinished, d.maker, mode); err != nil || !d.upload {
		return err
	}
	return errors.Join(d.dir.Mkdir(worker.EntryDir, privateMode), d.dir.Mkdir(worker.OriginalDir, privateMode))
}

func (d *draft) finish() error {
	name := entryName(d.entry)
	if !d.upload {
		return d.install(d.cache, name+unfinished, name)
	}
	// The original goes first, so that a whole entry has it. If none was kept, its directory is empty.
	d.dir.Prune(worker.OriginalDir)
	if err := safefs.UnlessMissing(d.install(d.dir, worker.OriginalDir, name+original)); err != nil {
		return err
	}
	defer d.cache.Prune(name + unfinished)
	return d.install(d.dir, worker.EntryDir, name)
}

// install gives a directory its final mode, and its final name in the cache.
func (d *draft) install(parent safefs.Dir, name, final string) error {
	dir, err := parent.Sub(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	mode := uint32(privateMode)
	if d.entry.Visibility == domain.Public && !d.closed {
		mode = nodeDirMode
	}
	if err := dir.Give(d.maker, mode); err != nil {
		return err
	}
	return parent.Move(name, d.cache, final)
}

func removeEntry(ctx context.Context, cache safefs.Dir, entry domain.CacheEntry) error {
	name := entryName(entry)
	_ = cache.Rename(name, name+unfinished) // so that half of it is never taken for the whole; failing that, it must still go
	return errors.Join(cache.RemoveAll(ctx, name), cache.RemoveAll(ctx, name+unfinished), cache.RemoveAll(ctx, name+original))
}

// RemoveResource implements [ports.Host].
func (w *Warden) RemoveResource(ctx context.Context, request domain.RemoveResource) error {
	entry := request.Entry
	endTurn, err := w.turns.take(ctx, entry.ID.Subject())
	if err != nil {
		return err
	}
	defer endTurn()
	err = w.inCaches(entry, func(cache safefs.Dir) error {
		if err := w.takeBackEvicted(ctx, cache, entry); err != nil {
			return err
		}
		err := removeEntry(ctx, cache, entry)
		if err == nil && entry.Visibility == domain.Private && !entry.Pooled { // nothing else would find one that a power loss brought back
			err = cache.Sync()
		}
		return err
	})
	return errors.Join(err, w.pruneStagingOf(ctx, entry))
}
