// Package check judges a node by what happens on its simulated host and on the
// wire. It never looks inside the core, so a mistake there cannot hide itself.
package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/tags"
	"bobbin/ports"
	"bobbin/sim/internal/agenda"
	"bobbin/sim/internal/host"
)

// Rule names an invariant.
type Rule string

// The invariants.
const (
	// Isolation: no uid serves two submitters, or is handed out while anything of its last tenant exists.
	Isolation Rule = "isolation"
	// InUse: nothing in use is deleted, and nothing deleted is used.
	InUse Rule = "in-use"
	// Once: an acknowledged start is never forgotten, a container runs again only when asked to, and an acknowledged stop is obeyed.
	Once Rule = "once"
	// Status: a completion is true, and always the same.
	Status Rule = "status"
	// Grace: unless a kill is asked for, processes get TERM before KILL, and have the grace period after TERM, or after their command's end.
	Grace Rule = "grace"
	// Cache: only what may be published is uploaded, staging stays out of the caches, and no directory outgrows its limit.
	Cache Rule = "cache"
	// Tags: a container, and each download that it gets, has its submitter's tag.
	Tags Rule = "tags"
	// GPUs: no device serves two containers, each has as many as it asks for, a lease is stored before the launch, and none is lost.
	GPUs Rule = "gpus"
	// Logs: a log is saved once, or else kept for its retention, and the ResourceManager hears the truth of it.
	Logs Rule = "logs"
	// Serves: what an application has given to a service is durable before the answer, and lasts until it finishes. Java services know what is live.
	Serves Rule = "services"
	// Registry: a record goes only once what it is tied to has ended, and only from its submitter's home.
	Registry Rule = "registry"
	// Health: a node says that it is unhealthy only after a fault of its host.
	Health Rule = "health"
	// Stuck: a node that cannot write its store still calls its ResourceManager.
	Stuck Rule = "stuck"
	// Halt: a node asks not to be restarted only once its ResourceManager has sent it away.
	Halt Rule = "halt"
	// Replay: a core that is resumed from a snapshot goes on as the original, and no record changes without a write.
	Replay Rule = "replay"
	// Pace: a call that keeps failing is repeated only after a pause.
	Pace Rule = "pace"
	// Drain: once faults stop, every container ends and is reported, and every lease, holder and file goes.
	Drain Rule = "drain"
)

// Violation is a broken invariant.
type Violation struct {
	Rule    Rule
	Message string
}

// Checker watches one cluster.
type Checker struct {
	// Violation is the first, if there has been one.
	Violation *Violation

	agenda     *agenda.Agenda
	nodes      []*Node
	containers []*container // by Seq, from 1
	snapshots  int          // that twins have taken
}

// container is what has been seen of one container.
type container struct {
	id      domain.ContainerID
	node    *Node
	secrets *ports.LaunchContext
	group   *host.Group // once it has run, until it is heard of
	killed  *host.Group // the last of its runs that was sent KILL

	acknowledged, ran, heard, reported bool
	termed                             bool              // this run has been sent TERM
	forgotten                          bool              // with the node's store
	ranBefore                          bool              // that
	asksGPUs, owedGPUs                 bool              // has done so at some time; is alone on its node
	status                             domain.ExitStatus // once reported
	unheardAt                          int               // its place in its node's list
	firstMapping                       int               // the node's newest when the start was first called
	removed                            time.Duration     // when that was first asked of the host
	excuses                            excuse
	uses                               int64   // the most memory that a program of it has wanted
	version                            int32   // the last that the node has stated
	course                             *course // nil for most
}

// excuse is a set of reasons why a container may end without its own exit code.
type excuse uint16

const (
	stopAsked excuse = 1 << iota
	stopAcknowledged
	termAsked
	forceAsked
	killOrdered
	appFinished
	nodeAborted
	codeLost
	launchFailed
	overLimit
	overLogs
	filled
	opportunistic
	revised
)

// New returns a checker that has seen nothing.
func New(clock *agenda.Agenda) *Checker { return &Checker{agenda: clock} }

// Fail notes a violation, unless there has been one.
func (c *Checker) Fail(rule Rule, format string, args ...any) {
	if c.Violation == nil {
		c.Violation = &Violation{Rule: rule, Message: fmt.Sprintf(format, args...)}
	}
}

func (c *Checker) container(id domain.ContainerID) *container {
	for int64(len(c.containers)) < id.Seq {
		c.containers = append(c.containers, nil)
	}
	if c.containers[id.Seq-1] == nil {
		c.containers[id.Seq-1] = &container{id: id}
	}
	return c.containers[id.Seq-1]
}

// Node is the checker's view of one node.
type Node struct {
	*Checker
	host  *host.Host
	store *host.Store

	config   domain.Config
	contact  contact
	streaks  []streak
	open     []*container        // whose start has reached the node, and may have been accepted
	unheard  []*container        // acknowledged, and not known to the ResourceManager as complete
	uploads  []domain.CacheEntry // that have been issued and not answered
	mappings []tags.Mapping      // all that the node has been told of
	// active holds the applications whose files must be kept, since they have run here and not finished.
	active       map[domain.AppID]bool
	clockIsWrong bool
	// writers holds the applications that have written more than their directories.
	writers map[domain.AppID]bool
	fetched map[fetched]bool
	// everInPool holds the uids that any configuration has allowed.
	everInPool       map[domain.UID]bool
	everUnpooled     bool
	everAggregated   bool
	everWithoutGPUs  bool
	logs             logbook
	ailed, unhealthy bool // its host has had a fault; its last heartbeat says so
	wanting          bool // a download has failed for its own want
	// served has what the active applications have given to services. An entry without a key stands for a secret.
	served []domain.ServiceEntry
	// These are the least that any configuration has promised.
	shortestRetention, shortestDelay time.Duration
	leastLarge                       int64 // zero if none has had a bound
}

// Watch adds a node.
func (c *Checker) Watch(machine *host.Host, store *host.Store) *Node {
	n := &Node{
		Checker: c, host: machine, store: store, active: map[domain.AppID]bool{}, writers: map[domain.AppID]bool{}, fetched: map[fetched]bool{},
		everInPool:        map[domain.UID]bool{},
		shortestRetention: 1<<63 - 1, shortestDelay: 1<<63 - 1,
	}
	machine.DeletingLogs = n.deletingLogs
	c.nodes = append(c.nodes, n)
	return n
}

// Starting tells of a new process for the node.
func (n *Node) Starting(config domain.Config) {
	for _, uid := range config.Pool {
		n.everInPool[uid] = true
	}
	if !config.Recover {
		n.stopping()
	} else if len(config.Pool) > 0 && n.everUnpooled {
		n.excuseUnhoused()
	}
	n.everUnpooled = n.everUnpooled || len(config.Pool) == 0
	if n.everAggregated = n.everAggregated || config.Aggregation.Enabled; n.config.LocalDirs != nil && config.Aggregation != n.config.Aggregation {
		n.logs.forget()
	}
	n.everWithoutGPUs = n.everWithoutGPUs || config.GPUs == nil
	n.contact, n.streaks = contact{}, nil
	n.config, n.shortestRetention = config, min(n.shortestRetention, config.LogRetention)
	n.shortestDelay, n.uploads = min(n.shortestDelay, config.DeleteDelay), nil
	if config.LargeLogs > 0 {
		n.leastLarge = min(cmp.Or(n.leastLarge, config.LargeLogs), config.LargeLogs)
	}
	n.logs.draining = false
	if n.clockIsWrong { // which only a new process goes by
		n.logs.forgetVerdicts()
	}
}

// excuseUnhoused lets a node with a pool abort an application that has neither a lease nor a directory. All others outlive a change of mode.
func (n *Node) excuseUnhoused() {
	isHoused := func(app domain.AppID) bool {
		return slices.ContainsFunc(n.host.AllFiles(), func(f *host.File) bool { return f.App == app && f.Kind == host.AppDir })
	}
	for _, c := range n.open {
		if !isHoused(c.id.App()) {
			c.excuses |= nodeAborted
		}
	}
	maps.DeleteFunc(n.active, func(app domain.AppID, _ bool) bool { return !isHoused(app) })
	n.serveOnlyActive()
}

// stopping notes that the node has reason to end all its work.
func (n *Node) stopping() {
	clear(n.active)
	n.contact.leaving = true
	n.served, n.logs.draining = nil, true
	n.excuseAll(nodeAborted)
}

// Ailing tells of a fault of the host, which may make the node unhealthy.
func (n *Node) Ailing() { n.ailed = true }

// LostPower tells that exit codes may be gone.
func (n *Node) LostPower() { n.excuseAll(codeLost) }

// StoreLost releases the node from its promises about earlier containers. It must still remove them, and share no uid.
func (n *Node) StoreLost() {
	for _, c := range n.containers {
		if c != nil && c.node == n {
			*c = container{id: c.id, node: n, forgotten: true, ranBefore: c.ran || c.ranBefore, excuses: nodeAborted}
		}
	}
	n.open, n.unheard = nil, nil
	n.logs.forget()
	n.stopping()
	for _, f := range n.host.AllFiles() {
		if f.Stubborn = true; f.HandedOver == 0 {
			f.InUse = n.agenda.Now()
		}
	}
}

// IsForgotten reports whether a container was known to a store that has been lost.
func (n *Node) IsForgotten(id domain.ContainerID) bool { return n.container(id).forgotten }

// isBusy reports whether a group has a process that the node must not disturb.
func (n *Node) isBusy(g *host.Group) bool { return g.Alive() && !n.IsForgotten(g.ID) }

// ClockJumped tells that times on the wall clock, such as the end of a retention, may come early.
func (n *Node) ClockJumped() {
	n.shortestRetention, n.shortestDelay, n.clockIsWrong = 0, 0, true
	n.logs.forgetVerdicts()
}

// ShellKilled tells that one exit code may be gone.
func (n *Node) ShellKilled(id domain.ContainerID) { n.container(id).excuses |= codeLost }

func (n *Node) excuseAll(reason excuse) {
	for _, c := range n.open {
		c.excuses |= reason
	}
}

// offered notes a start, and drops the containers that need no more excuses.
func (n *Node) offered(c *container) {
	n.open = slices.DeleteFunc(n.open, func(other *container) bool { return other.reported || other == c })
	n.open = append(n.open, c)
}
