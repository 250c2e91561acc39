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
	"sync/atomic"

	"bobbin/adapters/linux/internal/claim"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// tenancy is a uid between its claim and its scrub, or, with the uid zero, all work without a pool uid.
type tenancy struct {
	uid     domain.UID
	records safefs.Dir
	// use is shared by all that could make a file or process for the uid. A claim or scrub excludes them.
	use sync.RWMutex
	// user is empty until the claim is complete, and from the start of the scrub. It changes under the warden's mutex too.
	user    string
	account Account
	held    bool // the host-wide claim, which a reboot ends
	// exposed means that the uid may have files in what images are allowed to write, which can take long to search.
	exposed atomic.Bool
	etc     etcDirs
	// mapping shows it the node's files as its own. It is made when it is first needed.
	mapping struct {
		sync.Mutex
		*os.File
	}
}

func (t *tenancy) close() {
	t.records.Close()
	_ = t.mapping.Close() // which may be nil
}

// tenantRecord outlives a restart, and so lets a lease outlive a change of the pool.
type tenantRecord struct {
	User    string
	Account Account
}

const tenantFile = "tenant"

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
	if uint32(uid) == w.config.Node.UID {
		return fmt.Errorf("uid %d still has a lease in %s, so it cannot be the node's own", uid, w.config.StateDir)
	}
	t, err := w.openTenancy(uid)
	if err != nil {
		return err
	}
	t.exposed.Store(true)
	// Without its record the uid takes no more work, and can still be scrubbed.
	var record tenantRecord
	if content, err := t.records.Read(tenantFile, 0); err == nil && json.Unmarshal(content, &record) == nil {
		t.user, t.account = record.User, record.Account
		// If another node has had the uid meanwhile, what its tenant left must go before any more work is done.
		earlier, err := w.claims.Acquire(uid, func() error { return w.checkVacant(uid) })
		t.held = err == nil && !slices.ContainsFunc(earlier, func(c claim.Claimant) bool { return c.StateDir != w.config.StateDir })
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
		w.tenancies[uid] = &tenancy{uid: uid, records: records, etc: etcDirs{madeOf: map[string]etcSource{}}}
	}
	return w.tenancies[uid], nil
}

func (t *tenancy) leave() { t.use.RUnlock() }

// Claim implements [ports.Host].
func (w *Warden) Claim(ctx context.Context, request domain.Claim) error {
	return outwaitShortage(ctx, func() error { return w.claim(ctx, request) })
}

func (w *Warden) claim(ctx context.Context, request domain.Claim) error {
	uid, user := request.Tenant.UID, request.Tenant.User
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
	w.setUser(t, "")
	if err := w.clean(ctx, t); err != nil {
		return err
	}
	at, _ := slices.BinarySearch(w.grant.Pool, uid)
	t.account = w.config.Pool[at]
	if err := w.auditClaim(t, user); err != nil {
		return err
	}
	if err := w.writeTenant(t, user); err != nil {
		return err
	}
	w.setUser(t, user)
	return nil
}

func (w *Warden) setUser(t *tenancy, user string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	t.user = user
}

// userOf returns the submitter who has a uid, if any.
func (w *Warden) userOf(uid domain.UID) string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if t := w.tenancies[uid]; t != nil {
		return t.user
	}
	return ""
}

// answersFor reports whether what a uid owns on the disks is this node's to remove or hand over.
func (w *Warden) answersFor(uid domain.UID) bool { return w.tenancy(uid) != nil || w.grant.InPool(uid) }

func (w *Warden) writeTenant(t *tenancy, user string) error {
	content, err := json.Marshal(tenantRecord{User: user, Account: t.account})
	if err == nil {
		err = t.records.Replace(tenantFile, content, 0o600)
	}
	if err != nil {
		return err
	}
	file, err := t.records.OpenRegular(tenantFile, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return errors.Join(file.Sync(), t.records.Sync(), w.records.Sync())
}
