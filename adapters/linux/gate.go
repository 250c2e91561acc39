package linux

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"bobbin/adapters/linux/internal/warden"
	"bobbin/domain"
	"bobbin/ports"
)

var errClosed = errors.New("the warden is closed")

// gate keeps calls from outliving a warden, whose descriptors could by then stand for other directories.
type gate struct {
	open   context.Context
	cancel context.CancelFunc
	inside sync.RWMutex
	// stuck means that a call inside has been waited for in vain.
	stuck atomic.Bool
}

func newGate() *gate {
	g := &gate{}
	g.open, g.cancel = context.WithCancel(context.Background())
	return g
}

func (g *gate) guard(host Host) Host {
	return Host{func(ctx context.Context, r request) (any, error) {
		if g.open.Err() != nil || !g.inside.TryRLock() {
			return nil, errClosed
		}
		defer g.inside.RUnlock()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(g.open, cancel)()
		return host.send(ctx, r)
	}}
}

// direct returns the only way to a warden. It refuses whatever the grant does not allow, or does not know.
func direct(w *warden.Warden) Host {
	calls := ports.Dispatch(w)
	return Host{func(ctx context.Context, r request) (any, error) {
		switch body := r.Body.(type) {
		case domain.Call:
			if err := w.Grant().Allow(body); err != nil {
				return nil, err
			}
			return calls.Do(ctx, body, r.Secrets)
		case query:
			if err := body.allow(w.Grant()); err != nil {
				return nil, err
			}
			return body.answer(ctx, w)
		default:
			return nil, fmt.Errorf("the warden does not do %T", body)
		}
	}}
}

// shut cancels the calls inside, and has last run after them. It gives up waiting, since a call may hang on a dead disk.
func (g *gate) shut(patience time.Duration, last func()) {
	g.cancel()
	if g.stuck.Load() {
		patience = 0
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		g.inside.Lock() // for good
		last()
	}()
	select {
	case <-done:
	case <-time.After(patience):
	}
}
