package linux

import (
	"context"
	"errors"
	"os"

	"bobbin/adapters/linux/internal/peer"
	"bobbin/adapters/linux/internal/warden"
	"bobbin/domain"
	"bobbin/domain/grant"
	"bobbin/ports"
)

// Host is a machine as a node reaches it, in this process or another. It is a [ports.Warden], and
// for the node's own servers a [ports.Logs], a [ports.AppFiles] and a [ports.Callers].
type Host struct{ send transport }

// transport carries a request to the warden.
type transport func(context.Context, request) (any, error)

// request has a [domain.Call], or else a query.
type request struct {
	Body    any
	Secrets ports.Secrets
}

// query is what a node asks of its warden beside the core's calls.
type query interface {
	allow(g *grant.Grant) error
	answer(ctx context.Context, w *warden.Warden) (any, error)
}

// The queries, and the results that no route has.
type (
	survey      struct{}
	reload      struct{}
	readSecret  struct{ Path string }
	socketOwner struct{ Socket peer.Socket }
	openUpload  struct{ Publish domain.Publish }
	listLogs    struct{ Scope ports.LogScope }
	openLog     struct {
		Scope ports.LogScope
		File  ports.LogFile
	}
	removeLog openLog
)

var queryTypes = []any{
	survey{}, reload{}, readSecret{}, socketOwner{}, openUpload{}, listLogs{}, openLog{}, removeLog{},
	openAppFile{}, removeAppFile{}, removeAppFiles{}, socketOfApp{}, startJVM{}, keepMetadata{}, sight{},
	domain.Survey{}, ports.Caller{}, []ports.ContainerLogs{}, []ports.Sighting{},
}

// What root allows of each. The first four name no path.

func (survey) allow(*grant.Grant) error         { return nil }
func (reload) allow(*grant.Grant) error         { return nil }
func (socketOwner) allow(*grant.Grant) error    { return nil }
func (listLogs) allow(*grant.Grant) error       { return nil }
func (q readSecret) allow(g *grant.Grant) error { return g.Secret(q.Path) }
func (q openUpload) allow(g *grant.Grant) error { return g.Upload(q.Publish.Entry) }
func (q removeLog) allow(g *grant.Grant) error  { return openLog(q).allow(g) }

func (q openLog) allow(g *grant.Grant) error {
	return g.Log(q.Scope.Tenant, q.Scope.App, q.File.Container, q.File.Disk, q.File.Name)
}

func ask[Result any](ctx context.Context, h Host, q query) (Result, error) {
	answer, err := h.send(ctx, request{Body: q})
	result, _ := answer.(Result)
	return result, err
}

func open(ctx context.Context, h Host, q query) (*os.File, error) {
	file, err := ask[*os.File](ctx, h, q)
	if err == nil && file == nil {
		return nil, domain.Shortage.Mark(errors.New("the warden's file did not arrive; the node may be out of descriptors"))
	}
	return file, err
}

// Do implements [ports.Warden].
func (h Host) Do(ctx context.Context, call domain.Call, secrets ports.Secrets) (any, error) {
	return h.send(ctx, request{Body: call, Secrets: secrets})
}

// Survey implements [ports.Warden].
func (h Host) Survey(ctx context.Context) (domain.Survey, error) {
	return ask[domain.Survey](ctx, h, survey{})
}

func (survey) answer(ctx context.Context, w *warden.Warden) (any, error) { return w.Survey(ctx) }

// Reload has the mapping file read again at once, as SIGHUP does. The outcome is the answer to [domain.WatchTags].
func (h Host) Reload(ctx context.Context) error {
	_, err := ask[any](ctx, h, reload{})
	return err
}

func (reload) answer(ctx context.Context, w *warden.Warden) (any, error) { return nil, w.Reload(ctx) }

// ReadSecret returns what is now in one of the files that [Config].SecretFiles names, by that very path. They may be root's.
func (h Host) ReadSecret(ctx context.Context, path string) ([]byte, error) {
	return ask[[]byte](ctx, h, readSecret{path})
}

func (q readSecret) answer(ctx context.Context, w *warden.Warden) (any, error) {
	return w.ReadSecret(ctx, q.Path)
}

func (q socketOwner) answer(ctx context.Context, w *warden.Warden) (any, error) {
	return w.OwnerOf(ctx, q.Socket)
}

// OpenUpload returns the regular file that a [domain.Publish] is about, for the caller to close.
func (h Host) OpenUpload(ctx context.Context, publish domain.Publish) (*os.File, error) {
	return open(ctx, h, openUpload{publish})
}

func (q openUpload) answer(ctx context.Context, w *warden.Warden) (any, error) {
	return w.OpenUpload(ctx, q.Publish)
}

// ListLogs implements [ports.Logs].
func (h Host) ListLogs(ctx context.Context, scope ports.LogScope) ([]ports.ContainerLogs, error) {
	return ask[[]ports.ContainerLogs](ctx, h, listLogs{scope})
}

func (q listLogs) answer(ctx context.Context, w *warden.Warden) (any, error) {
	return w.ListLogs(ctx, q.Scope)
}

// OpenLog implements [ports.Logs].
func (h Host) OpenLog(ctx context.Context, scope ports.LogScope, file ports.LogFile) (*os.File, error) {
	return open(ctx, h, openLog{scope, file})
}

func (q openLog) answer(ctx context.Context, w *warden.Warden) (any, error) {
	return w.OpenLog(ctx, q.Scope, q.File)
}

// RemoveLog implements [ports.Logs].
func (h Host) RemoveLog(ctx context.Context, scope ports.LogScope, file ports.LogFile) (bool, error) {
	return ask[bool](ctx, h, removeLog{scope, file})
}

func (q removeLog) answer(ctx context.Context, w *warden.Warden) (any, error) {
	return w.RemoveLog(ctx, q.Scope, q.File)
}
