package warden

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/claim"
	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// tenancy is a uid between its claim and its scrub, or the node's own account.
type tenancy struct {
	uid     domain.UID
	records safefs.Dir
	// use is shared by all that could make a file or process for the uid. A claim or scrub excludes them.
	use     sync.RWMutex
	user    string // empty until the claim is complete, and from the start of the scrub
	account Account
	held    bool // the host-wide claim, which a reboot ends
}

// tenantRecord outlives a restart, and so lets a lease outlive a change of the pool.
type tenantRecord struct {
	User    string
	Account Account
}

const (
	tenantFile = "tenant"
	// killPatience is how long a scrub waits for processes to die before the uid is quarantined.
	killPatience = 10 * time.Second
)

func (w *Warden) cgroupOf(uid domain.UID) cgroup.Group {
	return cgroupIn(w.cgroups, uid)
}

func cgroupIn(tree cgroup.Group, uid domain.UID) cgroup.Group {
	if uid == 0 {
		return tree.Child("node")
	}
	return tree.Child("uid-" + uidName(uid))
}

func (w *Warden) loadTenancies() error {
	w.claims = claim.Registry{Dir: claimDir, Self: claim.Claimant{
		StateDir: w.config.StateDir, Recovers: w.config.Recovers, Cgroup: string(w.cgroups),
		LocalDirs: paths(w.config.LocalDirs, w.disks.local), LogDirs: paths(w.config.LogDirs, w.disks.logs),
	}}
	node, err := w.openTenancy(0)
	if err != nil {
		return err
	}
	node.account = w.config.Node
	names, err := w.records.Names()
	err = errors.Join(err, w.writeIdentity(node, nodeName))
	for _, name := range names {
		if uid, notUID := strconv.ParseUint(name, 10, 32); notUID == nil && uid != 0 {
			err = errors.Join(err, w.loadTenancy(domain.UID(uid)))
		}
	}
	return err
}

func (w *Warden) loadTenancy(uid domain.UID) error {
	if !w.privileged {
		return fmt.Errorf("uid %d still has a lease in %s, which only root can end", uid, w.config.StateDir)
	}
	t, err := w.openTenancy(uid)
	if err != nil {
		return err
	}
	// Without its record the uid takes no more work, and can still be scrubbed.
	var record tenantRecord
	if content, err := os.ReadFile(t.records.Path(tenantFile)); err == nil && json.Unmarshal(content, &record) == nil {
		t.user, t.account = record.User, record.Account
		_, err := w.claims.Acquire(uid)
		t.held = err == nil
		return w.writeIdentity(t, t.user)
	}
	return nil
}

func paths(names []string, dirs map[string]safefs.Dir) []string {
	var all []string
	for _, name := range names {
		all = append(all, dirs[name].Path())
	}
	return all
}

// tenancy returns nil for a uid that is not in use.
func (w *Warden) tenancy(uid domain.UID) *tenancy {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.tenancies[uid]
}

func (w *Warden) openTenancy(uid domain.UID) (*tenancy, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.tenancies[uid] == nil {
		records, err := w.records.Ensure(uidName(uid), privateMode)
		if err != nil {
			return nil, err
		}
		w.tenancies[uid] = &tenancy{uid: uid, records: records}
	}
	return w.tenancies[uid], nil
}

// enter returns the tenancy to work in, for the caller to leave.
func (w *Warden) enter(tenant domain.Tenant) (*tenancy, error) {
	t := w.tenancy(tenant.UID)
	if t != nil {
		t.use.RLock()
		if t.uid == 0 || t.user == tenant.User && t.held {
			return t, nil
		}
		t.leave()
	}
	return nil, fmt.Errorf("this node holds no claim on uid %d for %q", tenant.UID, tenant.User)
}

func (t *tenancy) leave() { t.use.RUnlock() }

// Claim implements [ports.Accounts].
func (w *Warden) Claim(ctx context.Context, request domain.Claim) error {
	uid, user := request.Tenant.UID, request.Tenant.User
	if err := w.grant.Claim(request.Tenant); err != nil {
		return err
	}
	t, err := w.openTenancy(uid)
	if err != nil {
		return err
	}
	t.use.Lock()
	defer t.use.Unlock()
	switch {
	case w.tenancy(uid) != t:
		return fmt.Errorf("uid %d was scrubbed meanwhile", uid)
	case t.user == user && t.held:
		return nil
	case t.user != "" && t.user != user:
		return fmt.Errorf("uid %d has not been scrubbed since %q had it", uid, t.user)
	}
	if err := w.clean(ctx, t); err != nil {
		return err
	}
	at, _ := slices.BinarySearch(w.grant.Pool, uid)
	t.account = w.config.Pool[at]
	if err := errors.Join(w.writeIdentity(t, user), w.writeTenant(t, user)); err != nil {
		return err
	}
	t.user = user
	return nil
}

func (w *Warden) writeTenant(t *tenancy, user string) error {
	content, err := json.Marshal(tenantRecord{User: user, Account: t.account})
	if err == nil {
		err = w.replaceRecord(t.records, tenantFile, content, 0o600)
	}
	if err != nil {
		return err
	}
	file, err := os.Open(t.records.Path(tenantFile))
	if err != nil {
		return err
	}
	defer file.Close()
	return errors.Join(file.Sync(), t.records.Sync(), w.records.Sync())
}

// Scrub implements [ports.Accounts].
func (w *Warden) Scrub(ctx context.Context, request domain.Scrub) error {
	uid := request.UID
	if uid == 0 {
		return errors.New("the node's own account is never scrubbed")
	}
	if w.tenancy(uid) == nil && !w.grant.InPool(uid) {
		return nil // it was never used here, or has been scrubbed since
	}
	t, err := w.openTenancy(uid)
	if err != nil {
		return err
	}
	t.use.Lock()
	defer t.use.Unlock()
	if w.tenancy(uid) != t {
		return nil
	}
	t.user = ""
	if err := errors.Join(t.records.RemoveAll(ctx, tenantFile), w.clean(ctx, t)); err != nil {
		return err
	}
	if err := w.claims.Release(uid); err != nil {
		return err
	}
	t.held = false
	if err := removeDurably(ctx, w.records, uidName(uid)); err != nil {
		return err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.tenancies, uid)
	t.records.Close()
	return nil
}

// clean takes the host-wide claim, then removes the uid's processes and files, a dead node's included.
func (w *Warden) clean(ctx context.Context, t *tenancy) error {
	patience, cancel := context.WithTimeoutCause(ctx, killPatience, fmt.Errorf("uid %d has a process that does not die", t.uid))
	defer cancel()
	// Its own cgroup is the node's to empty whoever holds the claim.
	if err := errors.Join(w.workers.stop(patience, t.uid), w.cgroupOf(t.uid).Empty(patience)); err != nil {
		return err
	}
	earlier, err := w.claims.Acquire(t.uid)
	if err != nil {
		return err
	}
	t.held = true
	owned := proc.OwnedBy(uint32(t.uid))
	if len(earlier) > 0 {
		err = proc.KillAll(patience, owned)
	} else if pids, failure := proc.Find(owned); failure != nil || len(pids) > 0 {
		// No Bobbin started them, so none may kill them, now or at the next try.
		t.held = false
		return errors.Join(failure, w.claims.Release(t.uid), fmt.Errorf("uid %d is in use outside Bobbin, by the processes %v", t.uid, pids))
	}
	if err != nil {
		return err
	}
	err = errors.Join(w.disks.sweep(ctx, t.uid), w.cgroupOf(t.uid).Remove())
	for _, node := range earlier {
		err = errors.Join(err, w.sweepAfter(ctx, node, t.uid))
	}
	return err
}

// sweepAfter removes what a uid has in the directories of an earlier claimant.
func (w *Warden) sweepAfter(ctx context.Context, node claim.Claimant, uid domain.UID) error {
	if node.StateDir == w.config.StateDir {
		return nil
	}
	theirs := disks{local: openThose(node.LocalDirs), logs: openThose(node.LogDirs)}
	defer theirs.close()
	err := theirs.sweep(ctx, uid)
	if tree := cgroup.Group(node.Cgroup); tree != "" {
		err = errors.Join(err, cgroupIn(tree, uid).Remove())
		tree.RemoveIfUnused()
	}
	return err
}

// openThose opens the directories that are still there.
func openThose(names []string) map[string]safefs.Dir {
	dirs := map[string]safefs.Dir{}
	for _, name := range names {
		if dir, err := safefs.Open(name); err == nil {
			dirs[name] = dir
		}
	}
	return dirs
}
