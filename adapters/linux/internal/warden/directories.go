package warden

import (
	"context"
	"errors"
	"path"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// RemoveApp implements [ports.Directories].
func (w *Warden) RemoveApp(ctx context.Context, request domain.RemoveApp) error {
	return w.inUserDirs(request.Tenant, path.Dir(appPath(request.App)), func(apps safefs.Dir) error {
		return removeDurably(ctx, apps, request.App.String())
	})
}

// HandOverLogs implements [ports.Directories].
func (w *Warden) HandOverLogs(ctx context.Context, request domain.HandOverLogs) error {
	node, from := w.config.Node.owner(), w.uidOf(request.Tenant)
	if request.Tenant.UID == 0 || !w.answersFor(request.Tenant.UID) {
		return nil // they are the node's already, or none of its business
	}
	return onEach(w.disks.logs, request.App.String(), func(logs safefs.Dir) error {
		if !ownedBy(logs, from) {
			return nil
		}
		// The top goes last: while it is the tenant's, a scrub would find the rest.
		if err := logs.HandOver(ctx, from, node); err != nil {
			return err
		}
		return errors.Join(logs.Give(node, privateMode), logs.Sync())
	})
}

// RemoveLogs implements [ports.Directories].
func (w *Warden) RemoveLogs(ctx context.Context, request domain.RemoveLogs) error {
	return onEach(w.disks.logs, ".", func(disk safefs.Dir) error { return removeDurably(ctx, disk, request.App.String()) })
}
