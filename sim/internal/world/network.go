package world

import (
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/sim/internal/cluster"
	"bobbin/sim/internal/fault"
)

// network is the [cluster.Network].
type network struct{ *World }

// request is an application's call on its way to a node.
type request struct {
	*cluster.Call
	node    *node
	rule    *fault.Rule
	isEcho  bool // of a doubled call, so nobody awaits its answer
	refusal *domain.RefusalError
}

var noRule fault.Rule

// callTimeout is how long Hadoop's clients wait for an answer, which bounds a hang.
const callTimeout = time.Minute

func (w network) Send(call *cluster.Call) {
	c := call.Container
	n, op := w.nodes[c.Node], call.Op
	r := &request{Call: call, node: n, rule: &noRule}
	if n.plan.Armed(op) {
		if rule := n.plan.Take(op, w.names[c.Spec.ID.Subject()]); rule != nil {
			r.rule = rule
		}
	}
	if r.rule.Kind != fault.None && r.rule.Kind != fault.Crash {
		w.noteFault(n, c.Spec.ID.Subject(), "%s %s", fault.KindNames[r.rule.Kind], op)
	}
	if r.rule.Kind == fault.Double {
		w.agenda.Add(n.jitter.Half(op)*3, &request{Call: call, node: n, rule: &noRule, isEcho: true})
	}
	w.agenda.Add(n.jitter.Half(op)+r.heldUp(fault.Hang), r)
}

func (r *request) heldUp(by fault.Kind) time.Duration {
	if r.rule.Kind != by {
		return 0
	}
	return min(r.rule.For, callTimeout)
}

// Fire is the request's arrival.
func (r *request) Fire() {
	r.crashIf(fault.Fail)
	n, p, c := r.node, r.node.process, r.Container
	if p == nil || r.rule.Kind == fault.Fail || r.rule.Kind == fault.Interrupt {
		r.drop()
		return
	}
	p.requests = append(p.requests, r)
	id := c.Spec.ID
	n.checker.Called(r.Op, id, &c.Secrets, r.Signal)
	switch call, app := p.driver.Expect(r.replied), id.App(); r.Op {
	case fault.Update:
		n.checker.Updating(*r.Update)
		p.driver.Request(domain.UpdateCalled{Call: call, Caller: app, Update: *r.Update}, nil)
	case fault.Revise:
		n.checker.Revising(&r.Revision.Revision, &r.Revision.Secrets)
		p.driver.Request(domain.ReviseCalled{Call: call, Caller: app, Revision: r.Revision.Revision}, &r.Revision.Secrets)
	case fault.Start:
		n.checker.Allows(&c.Spec)
		p.driver.Request(domain.StartCalled{Call: call, Caller: app, Spec: c.Spec}, &c.Secrets)
	case fault.Stop:
		p.driver.Request(domain.StopCalled{Call: call, Caller: app, Container: id}, nil)
	case fault.Enrol:
		p.driver.Request(domain.EnrolCalled{Call: call, Entry: c.Registration()}, nil)
	case fault.Status:
		p.driver.Request(domain.StatusCalled{Call: call, Caller: app, Container: id, Resources: true}, nil)
	default:
		p.driver.Request(domain.SignalCalled{Call: call, Caller: app, Container: id, Signal: r.Signal}, nil)
	}
	r.crashIf(fault.Interrupt)
}

func (r *request) crashIf(progress fault.Kind) {
	if n := r.node; r.rule.Kind == fault.Crash && r.rule.Progress == progress {
		n.world.noteFault(n, r.Container.Spec.ID.Subject(), "crash %s at %s", fault.VictimNames[r.rule.Victim], r.Op)
		n.crash(r.rule.Victim, r.rule.For)
	}
}

func (r *request) replied(reply domain.Reply) {
	n, p := r.node, r.node.process
	p.requests = slices.DeleteFunc(p.requests, func(other *request) bool { return other == r })
	n.checker.Replied(r.Op, r.Container.Spec.ID, &reply)
	switch {
	case reply.Refusal != nil:
	case r.Op == fault.Update:
		n.checker.Updated(*r.Update)
	case r.Op == fault.Enrol:
		n.checker.Registered(r.Container.Registration())
	case r.Op == fault.Revise:
		n.checker.Revised(&r.Revision.Revision)
	}
	r.refusal = reply.Refusal
	if n.world.expects {
		n.memory.replies[r.Container.Spec.ID.Subject()] = reply
	}
	if r.rule.Kind == fault.Crash {
		n.world.agenda.After(0, func() { r.crashIf(fault.Lose) })
	}
	n.world.agenda.After(n.jitter.Half(r.Op)+r.heldUp(fault.Delay), r.answer)
}

// answer is the reply's arrival.
func (r *request) answer() {
	if r.isEcho || r.rule.Kind == fault.Lose {
		r.drop()
	} else {
		r.Answered(r.refusal)
	}
}

func (r *request) drop() {
	if !r.isEcho {
		r.Unanswered()
	}
}

// hangUp resets the connections of a process that has gone.
func (p *process) hangUp() {
	for _, r := range p.requests {
		p.node.world.agenda.After(0, r.drop)
	}
}

func (w network) Exit(c *cluster.Container) {
	machine := w.nodes[c.Node].host
	if g := machine.Group(c.Spec.ID); g != nil {
		machine.Exit(g, 0)
	}
}
