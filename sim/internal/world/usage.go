package world

import (
	"slices"
	"strings"
	"time"

	"bobbin/domain"
)

// Usage says how well the pool served a run's work.
type Usage struct {
	Containers int64
	// Aborted containers gave up waiting for a uid.
	Aborted int64
	// Waits has, for each container that got a uid after more than [Prompt], how long it took. It is sorted.
	Waits []time.Duration
	// InUse says for how many seconds, summed over all nodes, exactly this many uids were not free.
	InUse []float64

	JobsSucceeded, JobsFailed int
	// JobTimes is sorted.
	JobTimes []time.Duration
}

// Prompt is the longest that a start takes when a uid is free.
const Prompt = time.Second

type meter struct {
	Usage
	stopped bool // the quiet phase would water the figures down
}

// gauge is one node's share.
type gauge struct {
	inUse   map[domain.UID]bool
	since   time.Duration
	waiting map[int64]time.Duration // by container
	aborts  int64
}

func (m *meter) changed(n *node, changed *domain.Changed) {
	g, now := &n.gauge, n.world.agenda.Now()
	if uid, isLease := changed.Subject.UID(); isLease {
		m.count(g, now)
		if changed.To == domain.LeaseFree {
			delete(g.inUse, uid)
		} else {
			g.inUse[uid] = true
		}
		return
	}
	switch id, isContainer := changed.Subject.Container(); {
	case !isContainer:
	case changed.From == domain.ContainerNew:
		m.Containers++
		if changed.To == domain.ContainerWaiting {
			g.waiting[id.Seq] = now
		}
	case changed.From == domain.ContainerWaiting:
		waited := now - g.waiting[id.Seq]
		delete(g.waiting, id.Seq)
		if changed.Trigger == "admit" && waited > Prompt {
			m.Waits = append(m.Waits, waited)
		} else if changed.Trigger == "abort" && strings.Contains(changed.Detail, "No pool user came free") {
			m.Aborted++
			g.aborts++
		}
	}
}

func (m *meter) count(g *gauge, now time.Duration) {
	if m.stopped {
		return
	}
	for len(m.InUse) <= len(g.inUse) {
		m.InUse = append(m.InUse, 0)
	}
	m.InUse[len(g.inUse)] += (now - g.since).Seconds()
	g.since = now
}

func (m *meter) stop(w *World) {
	for _, n := range w.nodes {
		m.count(&n.gauge, w.agenda.Now())
	}
	m.stopped = true
}

func (m *meter) result(w *World) Usage {
	m.stop(w)
	tally := &w.manager.Tally
	m.JobsSucceeded, m.JobsFailed, m.JobTimes = tally.Succeeded, tally.Failed, tally.Durations
	slices.Sort(m.Waits)
	slices.Sort(m.JobTimes)
	return m.Usage
}
