package world

import (
	"testing"
	"time"

	"bobbin/ports/porttest"
	"bobbin/sim/internal/script"
)

func TestSchedulerKeepsTheContract(t *testing.T) {
	porttest.Scheduler(t, func(t *testing.T) porttest.Clockwork {
		scenario, err := script.Parse("idle", []byte("wait 1s"))
		if err != nil {
			t.Fatal(err)
		}
		w := New(scenario, nil)
		return porttest.Clockwork{
			Scheduler: &process{node: w.nodes[0]},
			Do:        func(f func()) { f() },
			Advance:   w.pass,
			Wait: func(what string, done func() bool) {
				for limit := w.agenda.Now() + time.Minute; !done(); {
					if !w.agenda.Step(limit) {
						t.Fatalf("gave up waiting for %s", what)
					}
				}
			},
		}
	})
}
