package warden

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/domain"
	"bobbin/domain/tags"
)

// A node's cgroups in the v2 hierarchy are
//
//	ROOT/bobbin-HASH[/tag-0xNNNNNNNN]/{uid-N,node}/{container_ID,worker-NAME}
//	     tree         branch           parent       group
//
// The tree is a branch too, for what is not tagged by path. A firewall rule stands for the
// cgroup that had its path when it was loaded, so a tag's branch is never removed.
const (
	branchPrefix = "tag-"
	treeRecord   = "cgroup"
)

func treeName(stateDir string) string {
	hash := sha256.Sum256([]byte(stateDir))
	return fmt.Sprintf("bobbin-%x", hash[:6])
}

func branchFor(tree cgroup.Group, tag tags.Tag) cgroup.Group {
	return tree.Child(branchPrefix + tag.String())
}

func cgroupIn(branch cgroup.Group, uid domain.UID) cgroup.Group {
	if uid == 0 {
		return branch.Child("node")
	}
	return branch.Child("uid-" + uidName(uid))
}

// branches is a tree, and then its tags' cgroups. Earlier runs may have used any of them, whatever the settings are now.
type branches []cgroup.Group

func branchesOf(tree cgroup.Group) (branches, error) {
	tagged, err := tree.Children(branchPrefix)
	return append(branches{tree}, tagged...), err
}

func (b branches) empty(ctx context.Context, uid domain.UID) (err error) {
	for _, branch := range b { // all first, since a process that does not die would keep the others alive
		if populated, _ := cgroupIn(branch, uid).Populated(); populated {
			err = errors.Join(err, cgroupIn(branch, uid).Kill())
		}
	}
	for _, branch := range b {
		err = errors.Join(err, cgroupIn(branch, uid).Empty(ctx))
	}
	return err
}

func (b branches) remove(uid domain.UID) (err error) {
	for _, branch := range b {
		err = errors.Join(err, cgroupIn(branch, uid).Remove())
	}
	return err
}

func (b branches) hold(uid domain.UID, pid int) bool {
	return slices.ContainsFunc(b, func(branch cgroup.Group) bool {
		return cgroupIn(branch, uid).Exists() && cgroupIn(branch, uid).Holds(pid)
	})
}

// parents lists the cgroups of all uids.
func (b branches) parents() (all []cgroup.Group, err error) {
	for _, branch := range b {
		children, failure := branch.Children("")
		all, err = append(all, children...), errors.Join(err, failure)
	}
	return slices.DeleteFunc(all, func(g cgroup.Group) bool { return strings.HasPrefix(g.Name(), branchPrefix) }), err
}

// groups lists the cgroups of containers and workers whose names have a prefix.
func (b branches) groups(prefix string) (all []cgroup.Group, err error) {
	parents, err := b.parents()
	for _, parent := range parents {
		children, failure := parent.Children(prefix)
		all, err = append(all, children...), errors.Join(err, failure)
	}
	return all, err
}

// prune removes all but the tags' cgroups. There must be no process.
func (b branches) prune() error {
	parents, err := b.parents()
	for _, parent := range parents {
		err = errors.Join(err, parent.Remove())
	}
	b[0].RemoveIfUnused()
	return err
}

func (w *Warden) ownBranches() branches {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.branches
}

func (w *Warden) openCgroups() error {
	if !w.privileged {
		return nil
	}
	if err := w.provideCgroups(); err != nil {
		return err
	}
	if keep, err := w.resumeCgroups(); keep || err != nil {
		return err
	}
	root, err := cgroup.Find(w.config.CgroupRoot)
	if err != nil {
		return err
	}
	if err := w.useTree(root.Child(treeName(w.config.StateDir))); err != nil {
		return err
	}
	if err := w.records.Replace(treeRecord, []byte(w.cgroups), 0o600); err != nil {
		return err
	}
	if err := w.cgroups.Make(); err != nil {
		return fmt.Errorf("make a cgroup for containers: %w", err)
	}
	return nil
}

func (w *Warden) provideCgroups() (err error) {
	if err = cgroup.Provide(w.config.CgroupRoot); err == nil {
		w.unit, err = cgroup.Unit(w.config.CgroupRoot)
	}
	return err
}

// resumeCgroups keeps the last run's tree, wherever this run was started, while that has
// containers. It does the same for the sake of its tags, unless the settings name a root.
func (w *Warden) resumeCgroups() (keep bool, err error) {
	last, err := w.records.Read(treeRecord, 0)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	} else if len(last) == 0 {
		return false, nil
	}
	if err := w.useTree(cgroup.Group(last)); err != nil {
		return false, err
	}
	if err := w.killStrayWorkers(); err != nil {
		return false, err
	}
	if populated, err := w.cgroups.Populated(); populated || err != nil {
		return true, err
	}
	return len(w.branches) > 1 && w.config.CgroupRoot == "", w.branches.prune()
}

func (w *Warden) useTree(tree cgroup.Group) (err error) {
	w.cgroups = tree
	w.branches, err = branchesOf(tree)
	return err
}

func (w *Warden) closeCgroups() {
	for _, branch := range w.branches {
		cgroupIn(branch, 0).RemoveIfUnused()
		if w.config.Temporary {
			branch.RemoveIfUnused()
		}
	}
	if w.cgroups != "" {
		w.cgroups.RemoveIfUnused()
	}
}

// inCgroup finds the cgroup of a container, under whichever tag it has.
func (w *Warden) inCgroup(uid domain.UID, name string) inCgroup {
	for _, branch := range w.ownBranches() {
		if g := w.onBranch(branch, uid, name); g.group.Exists() {
			return g
		}
	}
	return w.onBranch(w.cgroups, uid, name)
}

func (w *Warden) onBranch(branch cgroup.Group, uid domain.UID, name string) inCgroup {
	parent := cgroupIn(branch, uid)
	return inCgroup{tree: w.cgroups, branch: branch, parent: parent, group: parent.Child(name)}
}
