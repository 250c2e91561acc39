package world

import (
	"time"

	"bobbin/domain"
	"bobbin/sim/internal/fault"
)

// Observe implements [ports.Observer].
func (n *node) Observe(now time.Time, event domain.Event, effects []domain.Effect) {
	w := n.world
	w.outcome.Events++
	n.checker.Told(event)
	if w.tracer != nil {
		w.tracer.Step(w.agenda.Now(), n.name, event, effects)
	}
	if k := n.process.keeper; k != nil {
		k.observe(effects)
	}
	if j := n.process.jvm; j != nil {
		j.observe(now, event, effects)
	}
	if n.memory.changes != nil {
		n.memory.observe(w, effects)
	}
	digest := w.outcome.Digest + uint64(w.agenda.Now())
	switch e := event.(type) {
	case domain.Started:
		n.checker.Serving(n.process.driver)
	case domain.Done:
		switch e.Op {
		case domain.OpAwait:
			n.checker.Serving(n.process.driver)
		case domain.OpHeartbeat:
			w.outcome.Heartbeats++
			n.process.informed = n.process.informed || e.Err == nil && domain.Heartbeat{}.ResultOf(e).Action == ""
		}
	case domain.TimerFired:
		if e.Timer.Subject == (domain.Subject{}) {
			w.outcome.Heartbeats++
		}
	}
	for _, effect := range effects {
		digest = fault.Mix(digest + n.absorb(effect))
	}
	w.outcome.Digest = fault.Mix(digest + 1)
}

// absorb notes an effect, and returns its share of the digest.
func (n *node) absorb(effect domain.Effect) uint64 {
	switch e := effect.(type) {
	case domain.Changed:
		edge := n.world.outcome.Taken.take(&e)
		n.world.usage.changed(n, &e)
		return number(e.Subject)<<8 + uint64(edge)
	case domain.SetTimer:
		return number(e.Timer.Subject) + uint64(e.After)
	case domain.Save:
		return number(e.Record.Subject())
	case domain.Heartbeat:
		sum := uint64(e.Report.ResponseID)
		for i := range e.Report.Containers {
			status := &e.Report.Containers[i]
			sum = sum*31 + uint64(status.ID.Seq) + uint64(status.Outcome.Status)<<32
		}
		return sum
	}
	return 0
}

// number tells the subjects of one kind apart.
func number(s domain.Subject) uint64 {
	id, _ := s.Container()
	return uint64(id.Seq)<<20 + uint64(id.Attempt.App.Seq)
}
