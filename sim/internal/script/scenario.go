// Package script reads scenario files. docs/internals/simulator.md describes the language.
package script

import (
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/sim/internal/cluster"
	"bobbin/sim/internal/fault"
	"bobbin/sim/internal/host"
)

// Scenario is a cluster, and what happens to it.
type Scenario struct {
	File    string
	Cluster Cluster
	Node    Node
	// Members has each user's groups.
	Members map[string][]string
	Steps   []Step
	// HasImages lets its nodes run Docker containers.
	HasImages bool
}

// Has reports whether a scenario has a step of one type.
func Has[A Action](s *Scenario) bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool {
		_, ok := step.Action.(A)
		return ok
	})
}

// Cluster is what the statement "cluster" sets.
type Cluster struct {
	cluster.Settings
	Nodes int
	// Jitter seeds the times that calls take. With zero they are fixed.
	Jitter uint64
	Disks  int
	// LogDisks is how many of them, from the first, hold logs. Zero means all.
	LogDisks     int
	Disk         host.Size
	MemoryCgroup bool
	// Overlays lets a submitter's cache outlive their lease.
	Overlays bool
	// StoreDisk puts the store on the first disk. Lanes, unless zero, bounds the launches, downloads and deletions that run at once.
	StoreDisk bool
	Lanes     int
}

// Node is what the statements "node" and "reconfigure" set.
type Node struct {
	Pool                   int // of the uids from 1 up
	PoolWait               time.Duration
	DeleteDelay            time.Duration
	Retention              time.Duration
	Cache                  int64
	EvictEvery, CheckDisks time.Duration
	FilesPerDirectory      int
	MaxDiagnostics         int
	SharedCache            domain.SharedCache
	Aggregation            domain.AggregationRules
	Keeper                 bool
	Tagging                bool
	MonitorEvery           time.Duration
	Recovery, Supervised   bool
	Queue                  domain.QueueRules
	Health                 Health
	GPUs                   GPUs
	// LogLimit, unless zero, bounds the bytes of a container's logs.
	LogLimit int64
	// LargeLogs, unless zero, is how many bytes of an application's logs are not retained, without aggregation.
	LargeLogs int64
	// UpdateImages asks the registry for each container.
	UpdateImages bool
	// Java gives it a JVM of auxiliary services.
	Java bool
	// GuardDisks ends the containers that fill a disk, or hold more than a DiskLimit that is not zero.
	GuardDisks bool
	DiskLimit  int64
}

// Step is one line.
type Step struct {
	Line   int
	Text   string
	Action Action
}

// Action is one of the types below. Nodes are counted from zero.
type Action any

// Comment is a line that is only a comment. It appears in the trace.
type Comment struct{}

// File declares a resource in the remote store.
type File struct {
	Name       string
	Size       host.Size
	Visibility domain.Visibility
	Missing    bool
	Archive    bool
	// Foreign means that submitters can read it, but it is neither theirs nor public.
	Foreign bool
	// Like, unless empty, names the file that has the same bytes.
	Like string
	// Layers makes it an image of those files. Only Readers can pull it, unless there are none.
	Layers, Readers []string
	// Elsewhere puts an image in a second registry.
	Elsewhere bool
}

// Need is a container's request for a file.
type Need struct {
	File   string
	Upload bool
}

// Vanish deletes a node's downloads of a file behind its back.
type Vanish struct {
	Node int
	File string
}

// LateLog has a file put among an application's logs, just after its last upload has listed them.
type LateLog struct {
	Node int
	App  string
}

// App submits an application that the scenario drives by hand.
type App struct {
	Name, User string
	// Rolls asks for its logs to be uploaded while it runs.
	Rolls  bool
	Tokens cluster.TokenFate
}

// Start allocates a container and starts it.
type Start struct {
	Name, App              string
	Node                   int
	Program                host.Program
	Needs                  []Need
	Opportunistic, Expired bool
	MemoryMB               int64
	GPUs                   int
	Retry                  *domain.RetryPolicy
	// User, unless empty, replaces its application's in its token.
	User string
	// Docker asks for that runtime, and Image, unless empty, for an image of it.
	Docker bool
	Image  string
	// Shuffles brings a secret for the shuffle, and Registers one for the service that executors register with.
	Shuffles, Registers bool
}

// Call is an application's call about a container that it has started.
type Call struct {
	Op        fault.Op
	Container string
	Signal    domain.Signal
	// ViaManager sends a signal with the next heartbeat's answer, as "yarn container -signal" does.
	ViaManager bool
}

// Preempt has the ResourceManager kill a container.
type Preempt struct{ Container string }

// KillShell has a container kill its own parent shell.
type KillShell struct{ Container string }

// Finish ends an application.
type Finish struct{ App string }

// Job submits an application with an ApplicationMaster of its own.
type Job struct {
	Name, User string
	Spec       cluster.JobSpec
	Needs      []Need
}

// Workload submits jobs at random, in the background.
type Workload struct {
	Users      int
	Every, For time.Duration
	Tasks      Range[int64]
	Runs       Range[time.Duration]
	Needs      []Need
	Seed       uint64
	// Failures and Attempts are each job's budgets.
	Failures, Attempts int
}

// Range includes both ends.
type Range[T ~int64] struct{ Min, Max T }

// Wait lets time pass.
type Wait struct{ For time.Duration }

// Arm adds a fault rule.
type Arm struct {
	Node int
	Rule fault.Rule
}

// Crash kills at once.
type Crash struct {
	Node   int
	Victim fault.Victim
	Down   time.Duration
}

// Shutdown stops a node cleanly.
type Shutdown struct {
	Node int
	Down time.Duration
}

// Reconfigure changes a node's settings from its next start on.
type Reconfigure struct {
	Node     int
	Settings Node
}

// Jump moves a node's wall clock.
type Jump struct {
	Node int
	By   time.Duration
}

// Disk fills a disk, or breaks it.
type Disk struct {
	Node, Disk  int
	Break, Hang bool
	// For is how long it lasts.
	For time.Duration
}

// Starve leaves the warden without descriptors for a time.
type Starve struct {
	Node int
	For  time.Duration
}

// Squat has another node on the same host claim a uid, if it can.
type Squat struct {
	Node int
	UID  domain.UID
}

// Litter has the node, at its next start, find files of a uid that it has no record of.
type Litter struct {
	Node int
	UID  domain.UID
}

// LoseStore has the node, at its next start, find its store damaged and begin with an empty one.
type LoseStore struct{ Node int }

// LoseRecord takes one record out of a store.
type LoseRecord struct{ Named }

// FailOver replaces the ResourceManager, with one of another Version unless that is empty.
type FailOver struct {
	Down    time.Duration
	Version string
}

// Instruct has the ResourceManager send a node orders of its own.
type Instruct struct {
	Node       int
	Capacity   *domain.Capacity
	QueueLimit *int
}

// Decommission has the ResourceManager exclude a node.
type Decommission struct{ Node int }

// Heal ends all faults, and starts the nodes that are down.
type Heal struct{}

// Expect states facts about one thing.
type Expect struct {
	// Patient lets time pass until they hold.
	Patient bool
	Named
	Facts []Fact
}

// Named is what a name stands for.
type Named struct {
	Kind Kind
	Name string
	Node int               // of a uid, disk, file or application, or the node itself
	UID  domain.UID        // if Kind is KindUID
	Disk domain.DiskNumber // if Kind is KindDisk
}

// Fact is a property and its expected value. The key of a lifecycle's state is "state".
type Fact struct{ Key, Value string }

// Kind is what a name stands for.
type Kind string

// The kinds. Nodes, uids and disks need no declaration.
const (
	KindNode      Kind = "node"
	KindUID       Kind = "uid"
	KindFile      Kind = "file"
	KindApp       Kind = "application"
	KindContainer Kind = "container"
	KindDisk      Kind = "disk"
	KindJob       Kind = "job"
)
