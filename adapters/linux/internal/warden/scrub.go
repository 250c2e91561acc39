package warden

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/claim"
	"bobbin/adapters/linux/internal/keyring"
	"bobbin/adapters/linux/internal/nss"
	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
	"bobbin/domain/isolation"
)

// killPatience is how long a scrub waits for processes to die, and then for keys to go, before the uid is quarantined.
const killPatience = 10 * time.Second

// Scrub implements [ports.Host].
func (w *Warden) Scrub(ctx context.Context, request domain.Scrub) error {
	uid := request.UID
	if !w.isLeasable(uint32(uid)) {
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
	if request.FilesOnly {
		return w.sweep(ctx, uid)
	}
	if t.user == "" { // nothing is known of what it has done
		t.exposed.Store(true)
	}
	w.setUser(t, "")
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
	w.statuses.closeThose(func(key containerKey) bool { return key.uid == uid })
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.tenancies, uid)
	maps.DeleteFunc(w.containers, func(key containerKey, _ *running) bool { return key.uid == uid })
	t.close()
	return nil
}

// clean takes the host-wide claim, then removes the uid's processes, files and keys, a dead node's included.
func (w *Warden) clean(ctx context.Context, t *tenancy) error {
	earlier, err := w.evict(ctx, t)
	if err != nil {
		return err
	}
	err = errors.Join(w.sweep(ctx, t.uid), w.takeBackPooled(ctx, t.uid), t.removeEtc(), w.releaseAll(w.ownBranches(), t.uid))
	for _, node := range earlier {
		if !w.claims.IsSelf(node) {
			t.exposed.Store(true)
			err = errors.Join(err, w.sweepAfter(ctx, node, t.uid))
		}
	}
	patience, cancel := context.WithTimeout(ctx, killPatience)
	defer cancel()
	if err := errors.Join(err, keyring.Clear(patience, uint32(t.uid))); err != nil {
		return err
	}
	if err := w.disown(ctx, t); err != nil {
		return err
	}
	return w.auditRelease(t)
}

// disown gives the node what a uid has in the writable paths. The operator wants it kept, and the next tenant must not own it.
func (w *Warden) disown(ctx context.Context, t *tenancy) error {
	uid, paths := t.uid, slices.Clone(w.layout.Writable)
	if t.exposed.Load() {
		paths = append(paths, slices.DeleteFunc(w.grant.WritableInImages(), func(path string) bool { return isolation.Within(path, w.layout.Dirs...) })...)
	}
	dirs, err := openThose(paths)
	for _, dir := range dirs {
		err = errors.Join(err, dir.Reassign(ctx, uint32(uid), asOwner(w.config.Node)))
		dir.Close()
	}
	return err
}

// evict takes the claim, and returns the earlier claimants once the uid has no process.
func (w *Warden) evict(ctx context.Context, t *tenancy) ([]claim.Claimant, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, killPatience, fmt.Errorf("uid %d has a process that does not die", t.uid))
	defer cancel()
	// Its own cgroup is the node's to empty whoever holds the claim.
	if err := errors.Join(w.workers.stop(ctx, t.uid), w.ownBranches().empty(ctx, t.uid)); err != nil {
		return nil, err
	}
	if err := w.checkNameless(ctx, t); err != nil {
		return nil, err
	}
	earlier, err := w.claims.Acquire(t.uid, func() error { return w.checkVacant(t.uid) })
	t.held = err == nil
	if err != nil || len(earlier) == 0 {
		return nil, err
	}
	// By cgroup first, since a process that keeps forking can outrun a search.
	for _, node := range earlier {
		if node.Cgroup != "" {
			theirs, failure := branchesOf(cgroup.Group(node.Cgroup))
			err = errors.Join(err, failure, theirs.empty(ctx, t.uid))
		}
	}
	return earlier, errors.Join(err, proc.KillAll(ctx, proc.OwnedBy(uint32(t.uid))))
}

// checkNameless refuses a bare uid that has become a real account's, whose processes, keys and files are not Bobbin's to take.
func (w *Warden) checkNameless(ctx context.Context, t *tenancy) error {
	account := t.account
	if at, inPool := slices.BinarySearch(w.grant.Pool, t.uid); inPool {
		account = w.config.Pool[at]
	}
	if account.UID == 0 || account.Name != "" {
		return nil
	}
	if uses := nss.Uses(ctx, account.UID); len(uses) > 0 {
		return fmt.Errorf("uid %d is not the pool's alone: %s", t.uid, strings.Join(uses, ", and "))
	}
	return nil
}

// checkVacant refuses an unclaimed uid with processes that no Bobbin started, and so none may kill.
func (w *Warden) checkVacant(uid domain.UID) error {
	pids, err := proc.Find(proc.OwnedBy(uint32(uid)))
	pids = slices.DeleteFunc(pids, func(pid int) bool { return !proc.OwnedBy(uint32(uid))(pid) || w.ownBranches().hold(uid, pid) })
	if len(pids) > 0 {
		return fmt.Errorf("uid %d is in use outside Bobbin, by the processes %v", uid, pids)
	}
	return err
}

// sweepAfter removes what a uid has in the directories of an earlier claimant, which may be this node with other settings.
func (w *Warden) sweepAfter(ctx context.Context, node claim.Claimant, uid domain.UID) error {
	local, localErr := openThose(node.LocalDirs)
	logs, logsErr := openThose(node.LogDirs)
	theirs := disks{local: local, logs: logs, renaming: w.disks.renaming, node: w.disks.node}
	defer theirs.close()
	err := errors.Join(localErr, logsErr, theirs.sweep(ctx, uid))
	if tree := cgroup.Group(node.Cgroup); tree != "" && tree != w.cgroups {
		all, failure := branchesOf(tree)
		err = errors.Join(err, failure, w.releaseAll(all, uid))
		tree.RemoveIfUnused()
	}
	return err
}

// openThose opens the directories that are still there.
func openThose(names []string) (dirs map[string]safefs.Dir, err error) {
	dirs = map[string]safefs.Dir{}
	for _, name := range names {
		if dir, failure := safefs.OpenReal(name); failure == nil {
			dirs[name] = dir
		} else if !safefs.Missing(failure) {
			err = errors.Join(err, failure)
		}
	}
	return dirs, err
}
