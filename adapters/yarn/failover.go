package yarn

import (
	"context"
	"fmt"
	"sync"
	"time"

	"bobbin/adapters/internal/ipc"
)

// failoverInterval is how long a call goes unanswered before the other ResourceManagers are tried, and then how often they are.
const failoverInterval = time.Second

// supersededError ends a call to a ResourceManager that is silent while another has become active.
type supersededError struct {
	successor int
	address   string
}

func (e supersededError) Error() string {
	return fmt.Sprintf("no answer, and %s has become active", e.address)
}

// watchForFailover looks for a successor while ctx lasts. A host that has died refuses nothing, and a frozen
// process even accepts connections. Only the active ResourceManager answers on this port.
func (l *line) watchForFailover(ctx context.Context, silent int, found context.CancelCauseFunc) {
	var probes sync.WaitGroup
	defer probes.Wait()
	for {
		for i, address := range l.addresses {
			if i == silent {
				continue
			}
			probes.Go(func() {
				ctx, cancel := context.WithTimeout(ctx, 3*failoverInterval)
				defer cancel()
				if ipc.Answers(ctx, address) {
					found(supersededError{successor: i, address: address})
				}
			})
		}
		select {
		case <-ctx.Done():
			return
		case <-l.clock.After(failoverInterval):
		}
	}
}
