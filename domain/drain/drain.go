// Package drain tells whether a node is being drained, which no ResourceManager says.
//
// All that the node hears is a new capacity. A graceful decommission cuts that to just what is allocated, and
// again as each container ends. "bobbin drain" cuts it to zero.
package drain

import "bobbin/domain"

// Watch follows the steps of a core. The zero value is ready for use.
type Watch struct {
	Draining bool

	capacityMB int64
	// recent has the containers of the last heartbeats, since the answer to one tells of an earlier one.
	recent [3][]domain.ContainerStatus
	// chances is how many more heartbeats may explain a cut, as containers start that were allocated before it.
	chances int
}

const lateStarts = 30

// Step takes an event and its effects.
func (w *Watch) Step(event domain.Event, effects []domain.Effect) {
	switch done, _ := event.(domain.Done); done.Op {
	case domain.OpRegister:
		if capacity := (domain.Register{}).ResultOf(done).Capacity; capacity != nil {
			w.capacityMB = capacity.MemoryMB
		}
	case domain.OpHeartbeat:
		w.heard(domain.Heartbeat{}.ResultOf(done).Capacity)
	}
	for _, effect := range effects {
		switch e := effect.(type) {
		case domain.Register:
			*w = Watch{capacityMB: e.Registration.Capacity.MemoryMB}
		case domain.Heartbeat:
			w.recent = [...][]domain.ContainerStatus{e.Report.Containers, w.recent[0], w.recent[1]}
		}
	}
}

func (w *Watch) heard(capacity *domain.Capacity) {
	switch {
	case capacity == nil || capacity.MemoryMB == w.capacityMB:
	case capacity.MemoryMB < w.capacityMB:
		w.capacityMB, w.chances = capacity.MemoryMB, lateStarts
	default:
		w.capacityMB, w.chances, w.Draining = capacity.MemoryMB, 0, false
	}
	if w.Draining || w.chances == 0 {
		return
	}
	w.chances--
	for _, containers := range w.recent {
		w.Draining = w.Draining || w.capacityMB == 0 || w.capacityMB == allocatedMB(containers)
	}
}

func allocatedMB(containers []domain.ContainerStatus) (sum int64) {
	for i := range containers {
		if c := &containers[i]; c.Phase != domain.PhaseComplete && !c.Opportunistic {
			sum += c.Capacity.MemoryMB
		}
	}
	return sum
}
