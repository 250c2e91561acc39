// Package trace tells what nodes did and why, as text, JSON, a Mermaid sequence diagram or an HTML timeline.
//
// It knows only what its methods are told, so a simulated run and a real node's recording are drawn alike.
package trace

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"bobbin/domain"
	"bobbin/domain/inert"
)

// Trace collects one run, in the order of time. It is not safe for concurrent use.
type Trace struct {
	title    string
	entries  []*entry
	nodes    map[string]*node
	subjects []*subject // in the order of their first mention
	names    names
	lines    scriptLines
}

// New returns an empty trace.
func New(title string) *Trace {
	return &Trace{title: inert.Line(title), nodes: map[string]*node{}, names: names{given: map[onNode[domain.Subject]]string{}, uses: map[onNode[string]]int{}}, lines: scriptLines{}}
}

// Name gives a subject the name by which later entries call it. The node is empty where all nodes share the name.
func (t *Trace) Name(node string, id domain.Subject, name string) {
	if node != "" {
		t.node(node).rename(id, name)
		return
	}
	t.names.give("", id, name)
	for _, n := range t.nodes {
		n.refreshName(id)
	}
}

// Initial tells a subject's state before the first step, for a run that begins in mid-life.
func (t *Trace) Initial(node string, id domain.Subject, state string) {
	s := t.node(node).subject(id)
	s.initial = inert.Line(state)
	s.state = s.initial
}

// Resume tells the states of a node and all that it has, for a run that begins from a snapshot.
func (t *Trace) Resume(node, state string, records []domain.Record) {
	t.node(node).learnFileNames(domain.Started{Records: records}, nil)
	t.Initial(node, domain.Subject{}, state)
	for _, record := range records {
		t.Initial(node, record.Subject(), storedState(record))
	}
}

// Step tells of one step of a node's core. It keeps no reference to the event or the effects.
func (t *Trace) Step(at time.Duration, node string, event domain.Event, effects []domain.Effect) {
	n := t.node(node)
	asked := n.pending.answer(event)
	if isRoutine(event, effects) {
		n.pending.passOn(asked.entry, at, effects)
		return
	}
	n.learnFileNames(event, effects)
	e := t.add(&entry{at: at, kind: kindStep, node: n, event: nameOfEvent(event), message: n.wordEvent(event)})
	if e.cause = cmp.Or(asked.entry, t.lines.causeOf(n, event)); asked.entry != nil && e.party == partyNone {
		e.waited = at - asked.at
	}
	if started, ok := event.(domain.Started); ok {
		e.changes = n.restore(started.Records)
	}
	for _, effect := range effects {
		if changed, ok := effect.(domain.Changed); ok {
			e.changes = append(e.changes, n.apply(changed))
		} else if !isIdleHeartbeat(effect) {
			e.actions = append(e.actions, n.wordEffect(effect))
		}
		n.pending.ask(e, at, effect)
	}
}

// Script tells that a line of the scenario begins.
func (t *Trace) Script(at time.Duration, text string) {
	t.lines.add(t.add(&entry{at: at, kind: kindScript, message: message{text: inert.Line(text)}}))
}

// Fault tells of a fault as it strikes. The node is empty for the ResourceManager.
func (t *Trace) Fault(at time.Duration, node string, id domain.Subject, text string) {
	e := t.add(&entry{at: at, kind: kindFault, message: message{text: t.names.retell(node, text), failed: true}})
	if node == "" {
		return
	}
	e.node = t.node(node)
	e.subject = e.node.subject(id)
	if id != (domain.Subject{}) {
		e.text += " (" + e.subject.name + ")"
	}
}

// Down tells that a node's process has gone.
func (t *Trace) Down(at time.Duration, node string) {
	n := t.node(node)
	self := n.subject(domain.Subject{})
	e := t.add(&entry{at: at, kind: kindStep, node: n, event: "Down", message: message{text: "the process is gone", subject: self}})
	e.changes = []change{{subject: self, from: cmp.Or(self.state, domain.NodeStarting.String()), trigger: "exit", to: stateDown}}
	self.state = stateDown
}

// Verdict tells why a run failed, or where a replay diverged. The text may have several lines.
func (t *Trace) Verdict(at time.Duration, text string) {
	lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(text), "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = t.names.retell("", line)
	}
	t.add(&entry{at: at, kind: kindVerdict, message: message{text: strings.Join(lines, "\n"), failed: true}})
}

func (t *Trace) add(e *entry) *entry {
	t.entries = append(t.entries, e)
	e.id = len(t.entries)
	return e
}

func (t *Trace) node(key string) *node {
	key = cmp.Or(key, "node")
	n := t.nodes[key]
	if n == nil {
		n = &node{trace: t, key: key, name: inert.Line(key), subjects: map[domain.Subject]*subject{}, pending: pending{}}
		t.nodes[key] = n
	}
	return n
}

// sortedNodes puts n2 before n10.
func (t *Trace) sortedNodes() []*node {
	return slices.SortedFunc(maps.Values(t.nodes), func(a, b *node) int {
		return cmp.Or(cmp.Compare(len(a.key), len(b.key)), cmp.Compare(a.key, b.key))
	})
}
