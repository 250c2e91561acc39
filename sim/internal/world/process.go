package world

import (
	"context"
	"slices"
	"strconv"
	"time"

	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/driver"
	"bobbin/sim/internal/agenda"
	"bobbin/sim/internal/cluster"
	"bobbin/sim/internal/fault"
)

// process is one life of a node, and its driver's [ports.Scheduler].
type process struct {
	node       *node
	driver     *driver.Driver
	keeper     *keeper // or nil
	jvm        *jvm    // or nil
	dead       bool
	wardenGone bool
	informed   bool    // a heartbeat has brought it the fresh tokens
	loading    bool    // its first job has been scheduled
	calls      []*call // that have not been made yet
	requests   []*request
}

func (p *process) Now() time.Time { return agenda.WallClock(p.node.world.agenda.Now() + p.node.skew) }

// manager is the ResourceManager as one process knows it.
type manager struct {
	*cluster.Node
	process *process
}

// FreshTokens implements [ports.ResourceManager].
func (m manager) FreshTokens(app domain.AppID) []byte {
	if !m.process.informed {
		return nil
	}
	return m.Node.FreshTokens(app)
}

func (p *process) After(delay time.Duration, then func()) { p.Deliver(delay, ports.Steps(nil), then) }

func (p *process) Deliver(delay time.Duration, to ports.Work, result any) {
	w := p.node.world
	d := w.spareDeliveries.take()
	*d = delivery{process: p, to: to, result: result}
	w.agenda.Add(delay, d)
}

type delivery struct {
	process *process
	to      ports.Work
	result  any
}

func (d *delivery) Fire() {
	if !d.process.dead {
		d.to.Finish(d.result)
	}
	d.process.node.world.spareDeliveries.give(d)
}

func (p *process) Schedule(job ports.Job) {
	n := p.node
	c := n.world.spareCalls.take()
	*c = call{process: p, job: job, op: fault.Commit}
	if job.Call != nil {
		c.op = fault.OnRoute(job.Route)
	} else if !p.loading {
		c.op, p.loading = fault.Load, true
	}
	n.checker.Issued(job.Call)
	if p.wardenGone && c.op.ViaWarden() {
		return
	}
	p.calls = append(p.calls, c)
	if n.plan.Armed(c.op) {
		c.rule = n.plan.Take(c.op, n.nameOf(job.Call, c.subject()))
	}
	if !c.stick(fault.Hang) {
		n.world.agenda.Add(n.jitter.Half(c.op), c)
	}
}

// nameOf returns the scenario's name for what a call is about.
func (n *node) nameOf(effect domain.Effect, subject domain.Subject) string {
	switch e := effect.(type) {
	case domain.Fetch:
		return e.Entry.Name
	case domain.Publish:
		return e.Entry.Name
	case domain.DropOriginal:
		return e.Entry.Name
	case domain.CheckDisk:
		return "disk" + strconv.Itoa(int(e.Number))
	case domain.RemoveResource:
		return e.Entry.Name
	}
	if uid, ok := subject.UID(); ok {
		return "uid" + strconv.Itoa(int(uid))
	}
	return n.world.names[subject]
}

// call is a job on its way: first to its adapter, then, with its result, back to the driver.
type call struct {
	process *process
	job     ports.Job
	result  any
	op      fault.Op
	rule    *fault.Rule // that has yet to strike it
	made    bool
	onDisk  bool // it waits for a disk that hangs
	held    bool // by a fault, whose timer may still refer to it
}

// subject is the node for the driver's own loads and commits.
func (c *call) subject() domain.Subject {
	if c.job.Call == nil {
		return domain.Subject{}
	}
	return c.job.Call.Subject()
}

func (c *call) Fire() {
	p, n := c.process, c.process.node
	switch {
	case p.dead || p.wardenGone && c.op.ViaWarden():
	case c.made:
		c.job.Work.Finish(c.result)
		n.noticeCancellations()
		if !c.held {
			n.world.spareCalls.give(c)
		}
	case n.host.Hangs(c.job.Call):
		c.onDisk = true
		n.stuck = append(n.stuck, c)
	default:
		c.onDisk = false
		if at := slices.Index(p.calls, c); at >= 0 {
			p.calls = slices.Delete(p.calls, at, at+1)
		}
		if c.arrive() && !c.stick(fault.Delay) {
			n.world.agenda.Add(n.jitter.Half(c.op), c)
		}
	}
}

// arrive makes the call as far as its rule allows, and reports whether there is a result to deliver.
func (c *call) arrive() bool {
	n, rule := c.process.node, c.rule
	switch {
	case rule == nil || rule.Kind == fault.Delay:
		return c.make(fault.None)
	case rule.Kind == fault.Crash:
		return c.crashAt(rule)
	case rule.Kind == fault.Double:
		n.world.noteFault(n, c.subject(), "double %s", c.op)
		c.make(fault.None) // only the second answer is heard
		return c.make(fault.None)
	default:
		n.world.noteFault(n, c.subject(), "%s %s", fault.KindNames[rule.Kind], c.op)
		return c.make(rule.Kind)
	}
}

func (c *call) crashAt(rule *fault.Rule) bool {
	n := c.process.node
	c.rule = nil
	survives := rule.Victim == fault.Warden && !c.op.ViaWarden()
	switch {
	case survives:
		c.make(fault.None)
	case rule.Progress != fault.Fail:
		c.make(rule.Progress)
	}
	n.world.noteFault(n, c.subject(), "crash %s at %s", fault.VictimNames[rule.Victim], c.op)
	n.crash(rule.Victim, rule.For)
	return survives
}

// make calls the adapter, and reports whether it returned rather than blocked.
func (c *call) make(progress fault.Kind) bool {
	n := c.process.node
	mishap := &n.host.Mishap
	switch c.job.Lane {
	case ports.LaneStore:
		mishap = &n.store.Mishap
	case ports.LaneCluster:
		mishap = &n.manager.Mishap
	default:
		n.checker.Reaching(c.job.Call)
	}
	mishap.Next = progress
	ctx := c.job.Cancelled
	if ctx == nil {
		ctx = context.Background()
	}
	c.result = c.job.Work.Run(ctx, &c.job)
	c.made = true
	if condition := n.host.Blocked(); condition != nil {
		c.made = false
		condition.OnChange(func() { n.world.agenda.Add(n.jitter.Half(c.op), c) })
	}
	return c.made
}

// stick holds the call up if its rule is of this kind.
func (c *call) stick(kind fault.Kind) bool {
	n, rule := c.process.node, c.rule
	if rule == nil || rule.Kind != kind {
		return false
	}
	c.rule, c.held = nil, true
	n.world.noteFault(n, c.subject(), "%s %s", fault.KindNames[kind], c.op)
	n.stuck = append(n.stuck, c)
	if rule.For < fault.Forever {
		n.world.agenda.After(rule.For, func() { n.unstick(func(other *call) bool { return other == c }) })
	}
	return true
}

func (n *node) unstick(chosen func(*call) bool) {
	n.stuck = slices.DeleteFunc(n.stuck, func(c *call) bool {
		if !chosen(c) {
			return false
		}
		n.world.agenda.Add(0, c)
		return true
	})
}

// noticeCancellations ends the hung calls that the driver has given up. It does so only when a commit returns.
func (n *node) noticeCancellations() {
	if len(n.stuck) > 0 {
		n.unstick(func(c *call) bool {
			return !c.made && !c.onDisk && c.job.Cancelled != nil && c.job.Cancelled.Err() != nil
		})
	}
}

// abandon settles the calls that a crash has caught on their way. Nobody hears their results.
func (p *process) abandon(victim fault.Victim) {
	n := p.node
	p.calls = slices.DeleteFunc(p.calls, func(c *call) bool {
		if !p.dead && !c.op.ViaWarden() {
			return false
		}
		progress := []fault.Kind{fault.Fail, fault.Interrupt, fault.Lose}[n.jitter.Draw(c.op)%3]
		if victim == fault.Node && c.op.ViaWarden() && c.job.Cancelled == nil {
			progress = fault.Lose
		}
		if progress != fault.Fail && c.op != fault.Of(domain.OpAwait) {
			c.make(progress)
		}
		return true
	})
}
