// Package world runs a scenario: production cores and drivers on simulated hosts,
// in a simulated cluster, on one thread and in virtual time.
package world

import (
	"fmt"
	"runtime/debug"
	"time"

	"bobbin/domain"
	"bobbin/ports/driver"
	"bobbin/sim/internal/agenda"
	"bobbin/sim/internal/check"
	"bobbin/sim/internal/cluster"
	"bobbin/sim/internal/host"
	"bobbin/sim/internal/script"
	"bobbin/sim/internal/zookeeper"
)

// Tracer is told all that happens in a run. Nodes are named n1, n2 and so on.
type Tracer interface {
	// Name gives a subject the name that the scenario has for it. The node is empty where all nodes share the name.
	Name(node string, subject domain.Subject, name string)
	// Step tells of one step of a node's core.
	Step(at time.Duration, node string, event domain.Event, effects []domain.Effect)
	// Script tells that a line of the scenario begins.
	Script(at time.Duration, text string)
	// Down tells that a node's process has gone.
	Down(at time.Duration, node string)
	// Fault tells of a fault as it strikes. The node is empty for the ResourceManager.
	Fault(at time.Duration, node string, subject domain.Subject, text string)
}

// Recorder is a [Tracer] that also plugs into each node's driver as it starts, as a real node's recorder does.
type Recorder interface {
	Attach(node string, plugs *driver.Ports)
}

// Failure is why a run did not pass.
type Failure struct {
	// Rule is an invariant of package check, "expectation" or "panic".
	Rule    string
	Message string
	At      time.Duration
	// Line is the scenario's, or zero after its last.
	Line int
}

// Outcome is what a run showed.
type Outcome struct {
	Failure *Failure
	// Events counts the steps of all cores, and Heartbeats those of them that are a heartbeat's timer or answer.
	Events, Heartbeats int64
	Simulated          time.Duration
	// Digest sums up every step, so equal digests mean equal runs.
	Digest uint64
	Taken  Coverage
	Usage  Usage
}

// World is one run.
type World struct {
	scenario *script.Scenario
	agenda   agenda.Agenda
	checker  *check.Checker
	manager  *cluster.Manager
	nodes    []*node
	tracer   Tracer // or nil
	expects  bool   // the scenario has expectations
	revoked  []script.Revoke

	spareCalls      spares[call]
	spareDeliveries spares[delivery]

	files      map[string]*script.File
	marked     map[string]bool // the files that anyone has asked to upload
	shared     host.SharedCache
	registry   registryState
	apps       map[string]*cluster.App
	handApps   []*cluster.App // in the order of their submission
	containers map[string]*cluster.Container
	names      map[domain.Subject]string // of applications and containers

	line int
	// patience is how long the scenario's own programs and settings could delay the end.
	patience time.Duration
	jumped   time.Duration // by all clocks together
	// workloadsEnd is when the last job of a workload may be submitted.
	workloadsEnd time.Duration
	outcome      Outcome
	usage        meter
}

// joinTime is ample for a node to start and register, unless jitter delays it.
const joinTime = 100 * time.Millisecond

// New builds a scenario's cluster, and lets its nodes join.
func New(scenario *script.Scenario, tracer Tracer) *World {
	w := &World{
		scenario: scenario, tracer: tracer,
		files: map[string]*script.File{}, apps: map[string]*cluster.App{}, containers: make(map[string]*cluster.Container, len(scenario.Steps)/4),
		names: make(map[domain.Subject]string, len(scenario.Steps)/4), marked: map[string]bool{},
	}
	w.outcome.Taken = NewCoverage()
	w.registry = registryState{ensemble: zookeeper.New(&w.agenda), records: map[string]*binding{}}
	w.checker = check.New(&w.agenda)
	w.manager = cluster.New(&w.agenda, scenario.Cluster.Settings, scenario.Cluster.Nodes, network{w}, w.checker)
	w.expects = script.Has[script.Expect](scenario)
	for i := range scenario.Cluster.Nodes {
		w.nodes = append(w.nodes, newNode(w, i))
		if w.expects {
			w.nodes[i].memory.remember()
		}
	}
	w.guard(func() { w.pass(w.firstStart(len(w.nodes)-1) + joinTime) })
	return w
}

// firstStart spreads the nodes over one interval, or all would heartbeat in the same instant for ever.
func (w *World) firstStart(node int) time.Duration {
	setup := &w.scenario.Cluster
	return setup.Heartbeat * time.Duration(node) / time.Duration(setup.Nodes)
}

// Run plays a scenario, then ends all faults and requires everything to drain.
func Run(scenario *script.Scenario, tracer Tracer) Outcome {
	w := New(scenario, tracer)
	for _, step := range scenario.Steps {
		if w.Play(step) != nil {
			break
		}
	}
	return w.Finish()
}

// Play takes one step, and returns the run's failure if it has one by then.
func (w *World) Play(step script.Step) *Failure {
	w.line = step.Line
	w.guard(func() {
		w.traceScript(step.Text)
		w.perform(step.Action)
	})
	return w.outcome.Failure
}

// Finish ends the run.
func (w *World) Finish() Outcome {
	w.line = 0
	w.guard(w.drain)
	for _, stop := range w.registry.strands {
		stop()
	}
	w.outcome.Simulated = w.agenda.Now()
	w.outcome.Usage = w.usage.result(w)
	return w.outcome
}

// guard runs part of a run that has not failed, and turns a panic or a violation into its failure.
func (w *World) guard(part func()) {
	if w.outcome.Failure != nil {
		return
	}
	defer func() {
		if cause := recover(); cause != nil {
			w.fail("panic", fmt.Sprintf("%v\n%s", cause, debug.Stack()))
		}
	}()
	part()
	w.failed()
}

func (w *World) fail(rule, message string) {
	if !w.failed() {
		w.outcome.Failure = &Failure{Rule: rule, Message: message, At: w.agenda.Now(), Line: w.line}
	}
}

func (w *World) failed() bool {
	if v := w.checker.Violation; v != nil && w.outcome.Failure == nil {
		w.outcome.Failure = &Failure{Rule: string(v.Rule), Message: v.Message, At: w.agenda.Now(), Line: w.line}
	}
	return w.outcome.Failure != nil
}

// pass lets time go by, unless an invariant breaks first.
func (w *World) pass(d time.Duration) {
	for limit := w.agenda.Now() + d; w.checker.Violation == nil; {
		if !w.agenda.Step(limit) {
			return
		}
	}
}

func (w *World) noteFault(n *node, subject domain.Subject, format string, args ...any) {
	if w.tracer == nil {
		return
	}
	name := ""
	if n != nil {
		name = n.name
	}
	w.tracer.Fault(w.agenda.Now(), name, subject, fmt.Sprintf(format, args...))
}
