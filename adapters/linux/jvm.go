package linux

import (
	"context"
	"os"

	"bobbin/adapters/linux/internal/warden"
	"bobbin/domain/grant"
)

// JVM is the process of the auxiliary services that are not built in.
type JVM = warden.JVM

type (
	startJVM     struct{}
	keepMetadata struct{ Metadata map[string][]byte }
)

// What it runs, and as whom, is root's choice alone.
func (startJVM) allow(*grant.Grant) error         { return nil }
func (q keepMetadata) allow(g *grant.Grant) error { return g.Metadata(q.Metadata) }

// StartJVM ends the last one, and returns the standard input of the next, which is a socket.
func (h Host) StartJVM(ctx context.Context) (*os.File, error) { return open(ctx, h, startJVM{}) }

func (startJVM) answer(ctx context.Context, w *warden.Warden) (any, error) { return w.StartJVM(ctx) }

// KeepMetadata says what Java services tell containers from now on.
func (h Host) KeepMetadata(ctx context.Context, metadata map[string][]byte) error {
	_, err := ask[any](ctx, h, keepMetadata{metadata})
	return err
}

func (q keepMetadata) answer(_ context.Context, w *warden.Warden) (any, error) {
	return nil, w.KeepMetadata(q.Metadata)
}
