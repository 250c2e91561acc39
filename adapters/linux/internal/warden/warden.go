// Package warden does all that needs root. It derives every path from ids, and
// checks every request against its grant. Without root it does the same work as
// its own user, with no isolation.
package warden

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"bobbin/adapters/linux/internal/audit"
	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/claim"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/adapters/linux/internal/script"
	"bobbin/domain"
	"bobbin/domain/grant"
)

const claimDir = "/run/bobbin"

// Warden implements the host's ports.
type Warden struct {
	config     Config
	grant      grant.Grant
	privileged bool
	script     script.Settings

	lock      *os.File
	diskLocks []diskLock
	audit     *audit.Log
	// records has a directory for each uid in use, and "0" for the node's account. It is
	// never used by its path, which may lead through a directory that the node can write.
	records safefs.Dir
	store   safefs.Dir
	disks   disks
	cgroups cgroup.Group // if privileged
	claims  claim.Registry
	layout  hostLayout

	mutex      sync.Mutex
	tenancies  map[domain.UID]*tenancy
	containers map[containerKey]*running
	turns      turns
	workers    workers
}

// Open takes over the state directory, and makes the directories and the cgroup that are missing.
func Open(config Config) (_ *Warden, err error) {
	w := &Warden{
		config: config, privileged: os.Geteuid() == 0,
		tenancies: map[domain.UID]*tenancy{}, containers: map[containerKey]*running{},
		grant: grant.Grant{LocalDirs: config.LocalDirs, LogDirs: config.LogDirs},
	}
	w.workers.init(w)
	defer func() {
		if err != nil {
			w.Close()
		}
	}()
	for _, step := range []func() error{
		w.checkAccounts, sandbox.WithholdDescriptors, w.openState, w.openDisks, w.lockDisks, w.openCgroups, w.studyHost, w.loadTenancies,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	env := &config.Environment
	w.script = script.Settings{Admin: env.Admin, Environment: env.Variables, AddOpens: env.AddOpens}
	for _, name := range env.Whitelist {
		if value, set := env.Variables[name]; set {
			w.script.Inherited = append(w.script.Inherited, script.Variable{Name: name, Value: value})
		}
	}
	return w, nil
}

func (w *Warden) checkAccounts() error {
	switch node := w.config.Node; {
	case w.privileged && node.UID == 0:
		return errors.New("the node's account must not be root")
	case !w.privileged && (len(w.config.Pool) > 0 || node.UID != uint32(os.Geteuid())):
		return errors.New("only root can run containers as other users")
	}
	w.config.Pool = slices.SortedFunc(slices.Values(w.config.Pool), func(a, b Account) int { return cmp.Compare(a.UID, b.UID) })
	for _, account := range w.config.Pool {
		if account.UID == 0 || account.GID == 0 || account.UID == w.config.Node.UID || account.GID == w.config.Node.GID {
			return fmt.Errorf("the pool user with uid %d shares its uid or group with root or the node", account.UID)
		}
		if w.grant.InPool(domain.UID(account.UID)) {
			return fmt.Errorf("uid %d is in the pool twice", account.UID)
		}
		w.grant.Pool = append(w.grant.Pool, domain.UID(account.UID))
	}
	return nil
}

func (w *Warden) self() safefs.Owner {
	if w.privileged {
		return safefs.Owner{}
	}
	return w.config.Node.owner()
}

func (w *Warden) openState() error {
	state, err := safefs.Establish(w.config.StateDir, w.self())
	if err != nil {
		return fmt.Errorf("the state directory: %w", err)
	}
	defer state.Close()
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
	if w.records, err = state.EnsureOwned("warden", w.self(), 0o700); err != nil {
		return err
	}
	w.store, err = state.EnsureOwned("node", w.config.Node.owner(), 0o700)
	return errors.Join(err, state.Sync())
}

func ownedBy(dir safefs.Dir, uid uint32) bool {
	owner, err := dir.OwnerOf(".")
	return err == nil && owner == uid
}

// openCgroups keeps the cgroup of the last run while that has containers, wherever this run was started.
func (w *Warden) openCgroups() error {
	if !w.privileged {
		return nil
	}
	const record = "cgroup"
	last, err := w.records.Read(record, 0)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(last) > 0 {
		w.cgroups = cgroup.Group(last)
		if err := w.killStrayWorkers(); err != nil {
			return err
		}
		if populated, err := w.cgroups.Populated(); populated || err != nil {
			return err
		}
		if err := w.cgroups.Remove(); err != nil {
			return err
		}
	}
	root, err := cgroup.Find(w.config.CgroupRoot)
	if err != nil {
		return err
	}
	hash := sha256.Sum256([]byte(w.config.StateDir))
	w.cgroups = root.Child(fmt.Sprintf("bobbin-%x", hash[:6]))
	if err := w.records.Replace(record, []byte(w.cgroups), 0o600); err != nil {
		return err
	}
	if err := w.cgroups.Make(); err != nil {
		return fmt.Errorf("make a cgroup for containers: %w", err)
	}
	return nil
}

// StoreDir returns the directory for the node's store, which belongs to the node's account.
func (w *Warden) StoreDir() string { return w.store.Path() }

// Lock returns the file that keeps other nodes out of the state directory while any process has it open.
func (w *Warden) Lock() *os.File { return w.lock }

// Close ends the workers. Containers run on. No call may be in flight.
func (w *Warden) Close() {
	w.workers.stopAll()
	if w.cgroups != "" {
		w.cgroupOf(0).RemoveIfUnused()
		w.cgroups.RemoveIfUnused()
	}
	for _, t := range w.tenancies {
		t.records.Close()
	}
	w.unlockDisks()
	w.disks.close()
	if w.audit != nil {
		w.audit.Close()
	}
	w.records.Close()
	w.store.Close()
	if w.lock != nil {
		claim.Retire(w.lock)
	}
}

// Survey implements [ports.Surveyor].
func (w *Warden) Survey(context.Context) (domain.Survey, error) {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return domain.Survey{}, err
	}
	survey := domain.Survey{Boot: strings.TrimSpace(string(boot))}
	if survey.Occupied, err = w.occupied(); err != nil {
		return domain.Survey{}, err
	}
	for _, name := range w.config.LocalDirs {
		names, err := listIn(w.disks.local[name], publicCache)
		if err != nil {
			return domain.Survey{}, err
		}
		for _, entry := range names {
			if id, err := strconv.ParseUint(strings.TrimSuffix(entry, unfinished), 10, 63); err == nil {
				survey.Public = append(survey.Public, domain.CacheEntry{ID: domain.ResourceID(id), Disk: name, Visibility: domain.Public})
			}
		}
	}
	return survey, nil
}

// occupied lists the uids with a record, and those of the pool that own a tree without one.
func (w *Warden) occupied() ([]domain.UID, error) {
	var uids []domain.UID
	w.mutex.Lock()
	for uid := range w.tenancies {
		if uid != 0 {
			uids = append(uids, uid)
		}
	}
	w.mutex.Unlock()
	err := w.disks.eachTree(func(parent safefs.Dir, name string) error {
		if owner, err := parent.OwnerOf(name); err == nil && w.grant.InPool(domain.UID(owner)) {
			uids = append(uids, domain.UID(owner))
		}
		return nil
	})
	slices.Sort(uids)
	return slices.Compact(uids), err
}
