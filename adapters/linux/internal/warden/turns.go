package warden

import (
	"context"
	"sync"
)

// turns has calls about one container, resource or directory wait for each other, so that a repeat cannot overtake the original.
type turns struct{ taken sync.Map }

func (t *turns) take(ctx context.Context, subject any) (end func(), err error) {
	over := make(chan struct{})
	for {
		other, busy := t.taken.LoadOrStore(subject, over)
		if !busy {
			return func() {
				t.taken.Delete(subject)
				close(over)
			}, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
