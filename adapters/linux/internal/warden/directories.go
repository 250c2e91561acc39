package warden

import (
	"context"
	"errors"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// RemoveApp implements [ports.Directories].
func (w *Warden) RemoveApp(ctx context.Context, request domain.RemoveApp) error {
	defer w.veterans.retire(request.App)
	return w.inUserDirs(request.Tenant, appCache, func(apps safefs.Dir) error {
		name := request.App.String()
		// So that half a download is never taken for the whole. Failing that, it must still go.
		_ = in(apps, name, func(app safefs.Dir) error { return app.Rename(fileCache, newAsideName()) })
		return removeDurably(ctx, apps, name)
	})
}

// HandOverLogs implements [ports.Directories].
func (w *Warden) HandOverLogs(ctx context.Context, request domain.HandOverLogs) error {
	node := w.config.Node.owner()
	return w.inLogDirs(request.Tenant, request.App, func(logs safefs.Dir, from uint32) error {
		if from == node.UID {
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
