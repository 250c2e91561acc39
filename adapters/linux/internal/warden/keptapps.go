package warden

import (
	"context"
	"errors"
	"io/fs"
	"strconv"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// HandOverApp implements [ports.Host].
func (w *Warden) HandOverApp(ctx context.Context, request domain.HandOverApp) error {
	endTurn, err := w.turns.take(ctx, request.App.Subject())
	if err != nil {
		return err
	}
	defer endTurn()
	defer w.veterans.retire(request.App)
	defer w.relinkKept(ctx, request.App, request.Tenant)
	name := request.App.String()
	return w.eachUserDir(request.Tenant, func(disk, user safefs.Dir, owner uint32) error {
		return in(user, appCache, func(apps safefs.Dir) error {
			// The move goes last: until then a repeat or a scrub would find all of it.
			err := apps.HandOverTree(ctx, name, owner, asOwner(w.config.Node))
			if safefs.Missing(err) { // or the tenant has put a link or file in its place
				return removeDurably(ctx, apps, name)
			} else if err != nil {
				return err
			}
			return errors.Join(w.keep(disk, apps, name), apps.Sync())
		})
	})
}

// keep moves an application's directory to the first free number, since the application may have been here before.
func (w *Warden) keep(disk, apps safefs.Dir, name string) error {
	area, err := disk.EnsureOwned(keptArea, asOwner(w.config.Node), privateMode)
	if err != nil {
		return err
	}
	defer area.Close()
	kept, err := area.EnsureOwned(name, asOwner(w.config.Node), privateMode)
	if err != nil {
		return err
	}
	defer kept.Close()
	for visit := 1; ; visit++ {
		if err := apps.Move(name, kept, strconv.Itoa(visit)); !errors.Is(err, fs.ErrExist) {
			return errors.Join(err, kept.Sync(), area.Sync())
		}
	}
}

// RemoveKeptApp implements [ports.Host].
func (w *Warden) RemoveKeptApp(ctx context.Context, request domain.RemoveKeptApp) error {
	endTurn, err := w.turns.take(ctx, request.App.Subject())
	if err != nil {
		return err
	}
	defer endTurn()
	return w.disksInService().inLocal(keptArea, func(area safefs.Dir) error { return removeDurably(ctx, area, request.App.String()) })
}
