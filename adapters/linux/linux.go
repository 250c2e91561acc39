// Package linux runs containers on this machine, behind the host's ports.
//
// A [Warden] does the work. Started as root, it gives each lease its own uid and each
// container its own cgroup and view of the host. A node that faces the network should not be
// root, so it runs in a process of its own ([Warden.StartNode]) and calls through a [Remote].
package linux

import (
	"fmt"
	"os"
	"sync"
	"time"

	"bobbin/adapters/linux/internal/audit"
	"bobbin/adapters/linux/internal/limit"
	"bobbin/adapters/linux/internal/warden"
	"bobbin/adapters/linux/internal/worker"
	"bobbin/domain"
)

// Config says what a warden may touch, and what its containers are told.
type Config = warden.Config

// Submitter stands for the submitter's name in a scratch directory.
const Submitter = warden.Submitter

// Account is a Unix identity.
type Account = warden.Account

// Environment is the node's share of each container's environment.
type Environment = warden.Environment

// ErrorLog says what a failed container's diagnostic quotes.
type ErrorLog = warden.ErrorLog

// DebugInfo says whether logs get a launch script and a listing.
type DebugInfo = warden.DebugInfo

// Limits says which limits containers have.
type Limits = limit.Rules

// Warden is this machine as a [Host].
type Warden struct {
	Host
	warden *warden.Warden
	node   Account
	gate   *gate
	closed sync.Once
}

// Open takes over the state, local and log directories, and makes those and the cgroup if they are missing.
// If another node has one of them, it waits two seconds for that node to die before it refuses.
func Open(config Config) (*Warden, error) {
	w, err := warden.Open(config)
	if err != nil {
		return nil, err
	}
	g := newGate()
	return &Warden{Host: g.guard(direct(w)), warden: w, node: config.Node, gate: g}, nil
}

// StoreDir returns the directory for the node's store.
func (w *Warden) StoreDir() string { return w.warden.StoreDir() }

// LimitNotices says which limits the host cannot give, and why.
func (w *Warden) LimitNotices() []string { return w.warden.LimitNotices() }

// Close ends the calls in flight and the workers, and lets another node have the state directory. Containers run on.
func (w *Warden) Close() {
	const patience = 30 * time.Second
	w.closed.Do(func() { w.gate.shut(patience, w.warden.Close) })
}

// BecomeWorker never returns if this process was started as a warden's worker, which
// is the same binary. A program that opens a warden must call it first thing in main.
func BecomeWorker() {
	if os.Args[0] != worker.Name {
		return
	}
	if err := worker.Main(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, worker.Name+":", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// AuditEntry says that a uid was claimed for a submitter, or verified clean after one, or that root has run a command in a container.
type AuditEntry = audit.Entry

// ReadAudit returns a node's audit log, oldest first, whether or not the node is running. Only root may read it.
func ReadAudit(stateDir string) ([]AuditEntry, error) { return audit.Read(stateDir) }

// Examination is what [Examine] has found.
type Examination = warden.Examination

// Observation is the outcome of one look at the host.
type Observation = warden.Observation

// Examine looks for all that would make [Open] fail, or the node of little use. It changes nothing.
func Examine(config Config, disks domain.DiskRules) Examination { return warden.Examine(config, disks) }

// SettleName returns the host for the node's id: that of the configuration, unless containers of the last run
// are to be recovered. Their tokens and the ResourceManager know only that run's, which is taken to be
// unrecorded if it left no record. It must be called before the node is started.
func (w *Warden) SettleName(unrecorded string) (string, error) {
	return w.warden.SettleName(unrecorded)
}
