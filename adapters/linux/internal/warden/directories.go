package warden

import (
	"context"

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
