package linux

import (
	"context"
	"os"

	"bobbin/adapters/internal/descriptors"
	"bobbin/adapters/linux/internal/warden"
	"bobbin/domain/grant"
	"bobbin/ports"
)

// The queries of auxiliary services.
type (
	openAppFile    struct{ File ports.AppFile }
	removeAppFile  openAppFile
	removeAppFiles struct {
		Dir    ports.AppFile
		Prefix string
	}
)

func (q openAppFile) allow(g *grant.Grant) error {
	return g.AppFile(q.File.Tenant, q.File.Disk, q.File.Path)
}
func (q removeAppFile) allow(g *grant.Grant) error  { return openAppFile(q).allow(g) }
func (q removeAppFiles) allow(g *grant.Grant) error { return openAppFile{q.Dir}.allow(g) }

// OpenAppFile implements [ports.AppFiles].
func (h Host) OpenAppFile(ctx context.Context, file ports.AppFile) (*os.File, error) {
	return open(ctx, h, openAppFile{file})
}

func (q openAppFile) answer(ctx context.Context, w *warden.Warden) (any, error) {
	return w.OpenAppFile(ctx, q.File)
}

// RemoveAppFile implements [ports.AppFiles].
func (h Host) RemoveAppFile(ctx context.Context, file ports.AppFile) (bool, error) {
	return ask[bool](ctx, h, removeAppFile{file})
}

func (q removeAppFile) answer(ctx context.Context, w *warden.Warden) (any, error) {
	return w.RemoveAppFile(ctx, q.File)
}

// RemoveAppFiles implements [ports.AppFiles].
func (h Host) RemoveAppFiles(ctx context.Context, dir ports.AppFile, prefix string) error {
	_, err := ask[any](ctx, h, removeAppFiles{dir, prefix})
	return err
}

func (q removeAppFiles) answer(ctx context.Context, w *warden.Warden) (any, error) {
	return nil, w.RemoveAppFiles(ctx, q.Dir, q.Prefix)
}

// DescriptorsForServices is how many the auxiliary services may have open between them.
func DescriptorsForServices() int { return 3 * descriptors.Share() }
