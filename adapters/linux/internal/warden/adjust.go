package warden

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync/atomic"

	"bobbin/adapters/linux/internal/limit"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/script"
	"bobbin/domain"
)

// Resize implements [ports.Host].
func (w *Warden) Resize(ctx context.Context, request domain.Resize) error {
	endTurn, err := w.turns.take(ctx, request.Container.Subject())
	if err != nil {
		return err
	}
	defer endTurn()
	if w.limiter == nil {
		return nil
	}
	at := w.container(request.Placement).place()
	if !at.Group.Exists() {
		return nil
	}
	_, err = w.limiter.Confine(at, limit.Size{Capacity: request.Capacity, Opportunistic: request.Opportunistic})
	return err
}

// LinkResources implements [ports.Host].
func (w *Warden) LinkResources(ctx context.Context, request domain.LinkResources) error {
	endTurn, err := w.turns.take(ctx, request.Container.Subject())
	if err != nil {
		return err
	}
	defer endTurn()
	a, err := w.enter(request.Tenant, request.Container.App())
	if err != nil {
		return err
	}
	defer a.leave()
	if err := w.checkTargets(ctx, request.Links); err != nil {
		return errors.New(err.Error()) // only a launch's caller expects that type
	}
	symlinks, err := w.expand(request.Links)
	if err != nil {
		return err
	}
	var found atomic.Bool
	err = w.inUserDirs(request.Tenant, workPath(request.Container), func(work safefs.Dir) error {
		found.Store(true)
		return asMaker(asOwner(a.as), func() (err error) {
			for _, s := range symlinks {
				err = cmp.Or(err, s.makeIn(work, true))
			}
			return err
		})
	})
	if !found.Load() {
		return errors.Join(err, errors.New("its working directory has gone"))
	}
	return err
}

// ResetContainer implements [ports.Host].
func (w *Warden) ResetContainer(ctx context.Context, request domain.ResetContainer) error {
	endTurn, err := w.turns.take(ctx, request.Container.Subject())
	if err != nil {
		return err
	}
	defer endTurn()
	return w.container(request.Placement).reset(ctx, request.Links)
}

// reset leaves the working directory as the container's own run has made it. Its /tmp and HOME go, since a launch needs them new.
func (c container) reset(ctx context.Context, links []string) error {
	w := c.warden
	if err := c.release(); err != nil {
		return err
	}
	err := w.inUserDirs(c.Tenant, workPath(c.Container), func(work safefs.Dir) error {
		err := work.Each(ctx, func(name string) error { return w.unlink(work, name) }) // for the children of wildcards
		for _, name := range links {
			err = cmp.Or(err, w.unlink(work, name))
		}
		return errors.Join(err, removeSecrets(ctx, work), work.RemoveAll(ctx, script.Name))
	})
	private := w.disksInService().inLocal(path.Join(privateArea, uidName(c.Tenant.UID)), func(dir safefs.Dir) error { return dir.RemoveAll(ctx, c.Container.String()) })
	if err := errors.Join(unless(isDiskFault, err), private, c.removeRecords()); err != nil { // after a disk's death it runs on another
		return err
	}
	return in(w.records, uidName(c.Tenant.UID), safefs.Dir.Sync) // or a power loss could pass the last run's exit off as the next one's
}

// unlink removes a name if it is a link into one of the caches.
func (w *Warden) unlink(work safefs.Dir, name string) error {
	return in(work, path.Dir(name), func(dir safefs.Dir) error {
		target, err := dir.Readlink(path.Base(name))
		for _, disk := range w.disks.local {
			rest, beneath := strings.CutPrefix(target, disk.Path()+"/")
			if err == nil && beneath && (strings.Contains("/"+rest, "/"+fileCache+"/") || strings.HasPrefix(rest, stagingArea+"/")) {
				return dir.Remove(path.Base(name))
			}
		}
		return nil
	})
}

// unless returns nil for an error that is harmless.
func unless(harmless func(error) bool, err error) error {
	if harmless(err) {
		return nil
	}
	return err
}

func isTaken(err error) bool { return errors.Is(err, fs.ErrExist) }
