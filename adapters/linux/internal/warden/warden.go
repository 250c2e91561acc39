// Package warden does all that needs root. It derives every path from ids, and takes it
// that its grant has allowed each request. Without root it does the same work as
// its own user, with no isolation.
package warden

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/linux/internal/attach"
	"bobbin/adapters/linux/internal/audit"
	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/claim"
	"bobbin/adapters/linux/internal/limit"
	"bobbin/adapters/linux/internal/nss"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/adapters/linux/internal/script"
	"bobbin/domain"
	"bobbin/domain/grant"
	"bobbin/domain/pool"
	"bobbin/domain/withdrawal"
)

const (
	claimDir = "/run/bobbin"
	// These are in the state directory.
	storeDir   = "node"
	recordsDir = "warden"
)

// Warden implements the host's ports.
type Warden struct {
	config     Config
	grant      grant.Grant
	privileged bool
	script     script.Settings
	// shownScript is for the copy among a container's logs.
	shownScript script.Settings
	// parentShell is the program of each container's parent.
	parentShell string
	opaqueShell *sandbox.Opaque // if privileged

	lock      *os.File
	diskLocks []diskLock
	locking   sync.Mutex
	audit     *audit.Log
	// records has a directory for each uid in use, and "0" for all work without one. It is
	// never used by its path, which may lead through a directory that the node can write.
	records    safefs.Dir
	state      safefs.Dir
	store      safefs.Dir
	disks      disks
	withdrawn  withdrawals
	answered   map[string]chan struct{} // closed once a disk has answered since the start
	cgroups    cgroup.Group             // if privileged
	unit       cgroup.Group             // unless empty, where systemd is to find them, or it would end them with the warden
	limiter    *limit.Limiter           // likewise
	claims     claim.Registry
	layout     hostLayout
	pooling    pooling
	logins     *nss.Cache
	veterans   veterans
	tagger     tagger
	gpus       *gpuProvision // nil unless they are barred
	provisions []provision

	jvm          jvmSlot
	javaMetadata atomic.Pointer[map[string][]byte]

	mutex      sync.Mutex
	tenancies  map[domain.UID]*tenancy
	containers map[containerKey]*running
	branches   branches                        // only ever appended to
	readings   map[domain.ContainerID]*reading // of the last measurement
	statuses   statusFiles
	turns      turns
	workers    workers
	attach     attach.Relay

	stopClearing, stopWarding func()
}

// Open takes over the state directory, and makes the directories and the cgroup that are missing.
func Open(config Config) (_ *Warden, err error) {
	w := &Warden{
		config: config, privileged: os.Geteuid() == 0,
		tenancies: map[domain.UID]*tenancy{}, containers: map[containerKey]*running{},
		grant: grantOf(config), stopClearing: func() {}, stopWarding: func() {},
		logins: nss.NewCache(), withdrawn: withdrawals{states: map[string]withdrawal.State{}},
		statuses: statusFiles{open: map[containerKey]*os.File{}},
	}
	w.workers = workers{warden: w, clock: clock.New(), byKey: map[workerKey]*workerProcess{}}
	defer func() {
		if err != nil {
			w.Close()
		}
	}()
	for _, step := range []func() error{
		w.checkAccounts, w.checkNetwork, sandbox.WithholdDescriptors, w.openState, w.openDisks, w.lockDisks, w.openCgroups, w.openLimits,
		w.studyHost, w.loadTenancies, w.takeOver, w.resumeWithdrawals, w.renameUserDirs, w.findVeterans, w.copyShell, w.checkWritablePaths,
		w.checkScratch, w.checkAutomounts, w.tryPooling, w.openShaping, w.openTags, w.openLoopback, w.openGPUs, w.dropJVMCopies, w.loadMetadata,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	w.pruneAllStaging()
	w.wardOffCleaners()
	if len(w.tenancies) > 1 { // a lease, whose links a crash may have left
		go attach.Sweep()
	}
	w.script, w.parentShell = w.scriptSettings(), parentShell(w.privileged)
	w.shownScript = w.script.WithoutSecrets()
	return w, nil
}

func grantOf(config Config) grant.Grant {
	g := grant.Grant{
		Privileged: os.Geteuid() == 0, AsSubmitter: config.AsSubmitter,
		LocalDirs: config.LocalDirs, LogDirs: config.LogDirs,
		Accounts:      pool.Rule{Node: config.Node, Banned: config.BannedUsers, System: config.SystemUsers, MinUID: config.MinUID},
		PublicUploads: config.PublicUploads, TenantUploads: config.TenantUploads, SecretFiles: config.SecretFiles,
		Images: resolveLists(config.Images),
	}
	if config.LocalUser != nil {
		g.LocalUser = &config.LocalUser.Name
	}
	if config.JVM != nil {
		g.JavaServices = config.JVM.Services
	}
	return g
}

// Grant returns what each request must be checked against, before it is made.
func (w *Warden) Grant() *grant.Grant { return &w.grant }

func (w *Warden) self() safefs.Owner {
	if w.privileged {
		return safefs.Owner{}
	}
	return asOwner(w.config.Node)
}

func (w *Warden) openState() error {
	state, err := safefs.Establish(w.config.StateDir, w.self())
	if err != nil {
		return fmt.Errorf("the state directory: %w", err)
	}
	w.state = state
	w.config.StateDir = state.Path()
	// Whoever can write here could forge the warden's records.
	if info, err := state.File().Stat(); err != nil || info.Mode()&0o022 != 0 || !ownedBy(state, w.self().UID) {
		return fmt.Errorf("the state directory %s must belong to uid %d and be writable by nobody else", state.Path(), w.self().UID)
	}
	if w.lock, err = patiently(func() (*os.File, error) { return claim.Live(state.Path()) }); err != nil {
		return err
	}
	if w.audit, err = audit.Open(state, w.self()); err != nil {
		return err
	}
	if w.records, err = state.EnsureOwned(recordsDir, w.self(), 0o700); err != nil {
		return err
	}
	w.store, err = state.EnsureOwned(storeDir, asOwner(w.config.Node), 0o700)
	return errors.Join(err, state.Sync())
}

func ownedBy(dir safefs.Dir, uid uint32) bool {
	owner, err := dir.OwnerOf(".")
	return err == nil && owner == uid
}

// StoreDir returns the directory for the node's store, which belongs to the node's account.
func (w *Warden) StoreDir() string { return w.store.Path() }

// Lock returns the file that keeps other nodes out of the state directory while any process has it open.
func (w *Warden) Lock() *os.File { return w.lock }

// Close ends the workers. Containers run on. No call may be in flight.
func (w *Warden) Close() {
	w.workers.stopAll()
	w.stopJVM()
	w.attach.Close()
	w.stopClearing()
	w.stopWarding()
	w.statuses.closeThose(func(containerKey) bool { return true })
	if w.opaqueShell != nil {
		w.opaqueShell.Close()
	}
	w.closeProvisions()
	w.closeCgroups()
	for _, t := range w.tenancies {
		t.close()
	}
	w.disks.hangs.drain()
	w.unlockDisks()
	w.disks.close()
	if w.audit != nil {
		w.audit.Close()
	}
	w.records.Close()
	w.store.Close()
	w.state.Close()
	if w.lock != nil {
		claim.Retire(w.lock)
	}
}
