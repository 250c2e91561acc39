package drain

import (
	"slices"
	"testing"

	"bobbin/domain"
)

// beat is one heartbeat: how many containers of 1 GiB it reports, and the GiB that its answer gives the node, unless negative.
type beat struct {
	running, capacity int
	draining          bool
}

func TestADrainIsToldFromAResize(t *testing.T) {
	for name, beats := range map[string][]beat{
		"a decommission, and its undoing": {{3, -1, false}, {3, 3, true}, {2, -1, true}, {2, 2, true}, {2, 8, false}},
		"an end that crosses the cut":     {{3, -1, false}, {2, 3, true}},
		"a start that follows the cut":    {{2, 3, false}, {3, -1, true}},
		"a capacity of zero":              {{3, 0, true}, {0, -1, true}},
		"a smaller node":                  {{2, 4, false}, {2, 4, false}, {5, -1, false}},
		"a smaller node that fills later": append(slices.Repeat([]beat{{2, 4, false}}, lateStarts), beat{4, 4, false}),
		"a full node":                     {{8, 8, false}},
	} {
		var w Watch
		w.Step(nil, []domain.Effect{domain.Register{Registration: domain.Registration{Capacity: domain.Capacity{MemoryMB: 8 << 10}}}})
		for i, b := range beats {
			containers := slices.Repeat([]domain.ContainerStatus{{Phase: domain.PhaseRunning, Capacity: domain.Capacity{MemoryMB: 1 << 10}}}, b.running)
			w.Step(nil, []domain.Effect{domain.Heartbeat{Report: domain.Report{Containers: containers}}})
			var orders domain.Orders
			if b.capacity >= 0 {
				orders.Capacity = &domain.Capacity{MemoryMB: int64(b.capacity) << 10}
			}
			if w.Step(domain.Done{Op: domain.OpHeartbeat, Result: orders}, nil); w.Draining != b.draining {
				t.Errorf("%s: after heartbeat %d, draining is %t", name, i+1, w.Draining)
			}
		}
	}
}
