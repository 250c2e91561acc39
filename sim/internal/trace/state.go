package trace

import (
	"maps"
	"slices"

	"bobbin/domain"
	"bobbin/domain/inert"
)

// node is what is known of one node after the last entry.
type node struct {
	trace    *Trace
	key      string // as the caller spells it
	name     string
	subjects map[domain.Subject]*subject
	pending  pending
}

// subject is one lifecycle on one node.
type subject struct {
	index          int
	node           *node
	id             domain.Subject
	name           string
	initial, state string // empty until known
}

// stateDown is that of a node without a process, which no lifecycle has.
const stateDown = "down"

// triggerRestore marks a change that is no transition.
const triggerRestore = "restore"

func (n *node) subject(id domain.Subject) *subject {
	s := n.subjects[id]
	if s == nil {
		s = &subject{index: len(n.trace.subjects), node: n, id: id, name: n.nameOf(id)}
		n.subjects[id] = s
		n.trace.subjects = append(n.trace.subjects, s)
	}
	return s
}

func (n *node) apply(c domain.Changed) change {
	s := n.subject(c.Subject)
	s.state = inert.Line(c.To.String())
	return change{subject: s, from: inert.Line(c.From.String()), trigger: inert.Line(c.Trigger), to: s.state, detail: n.retell(c.Detail)}
}

// restore sets states back to what a starting node has stored, since a crash loses transitions that were not durable.
func (n *node) restore(records []domain.Record) []change {
	stored := map[domain.Subject]string{}
	for _, record := range records {
		if state := storedState(record); state != "" {
			stored[record.Subject()] = inert.Line(state)
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(stored), domain.Subject.Compare) {
		n.subject(id)
	}
	var changes []change
	for _, id := range slices.SortedFunc(maps.Keys(n.subjects), domain.Subject.Compare) {
		s := n.subjects[id]
		state, detail := stored[id], "as stored"
		if state == "" {
			if s.state == "" {
				continue
			}
			state, detail = stateWithoutRecord(id)
		}
		if state != s.state {
			changes = append(changes, change{subject: s, from: s.state, trigger: triggerRestore, to: state, detail: detail})
			s.state = state
		}
	}
	return changes
}

func storedState(record domain.Record) string {
	switch r := record.(type) {
	case domain.AppRecord:
		return r.State.String()
	case domain.ContainerRecord:
		return r.State.String()
	case domain.RetiredRecord:
		return domain.ContainerRetired.String()
	case domain.EntryRecord:
		return "enrolled"
	case domain.LeaseRecord:
		return r.State.String()
	case domain.ResourceRecord:
		return r.State.String()
	default:
		return ""
	}
}

func stateWithoutRecord(id domain.Subject) (state, detail string) {
	if id == (domain.Subject{}) {
		return domain.NodeStarting.String(), ""
	}
	if _, ok := id.UID(); ok {
		return domain.LeaseFree.String(), "not stored"
	}
	if id == domain.HealthSubject() {
		return domain.Healthy.String(), "not stored"
	}
	if id.Kind() == domain.KindDisk {
		return domain.DiskSound.String(), "not stored"
	}
	return domain.ContainerGone.String(), "not stored"
}
