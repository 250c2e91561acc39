package limit

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"bobbin/adapters/linux/internal/cgroup"
)

// ownLeaf is where the process moves, since a v2 cgroup with processes can hand no controller down.
const ownLeaf = "bobbin-self"

// obtain makes a controller available to the tree.
func (l *Limiter) obtain(controller string, mayMove bool) error {
	root := l.tree.Parent()
	switch {
	case slices.Contains(l.tree.Words("cgroup.controllers"), controller):
		return nil
	case !slices.Contains(root.Words("cgroup.controllers"), controller):
		return fmt.Errorf("the cgroup %s has no %s controller; under systemd, set Delegate=yes", root, controller)
	}
	members, err := root.Members()
	if err != nil {
		return err
	}
	// The kernel would let cpu and pids through, and make all beneath unusable for processes.
	if isHostsRoot := len(root.Words("cgroup.type")) == 0; len(members) > 0 && !isHostsRoot {
		if !mayMove || !slices.Equal(members, []int{os.Getpid()}) {
			return fmt.Errorf("the cgroup %s has processes of its own; give bobbin.cgroup.root one that has none", root)
		}
		leaf := root.Child(ownLeaf)
		if err := errors.Join(leaf.Make(), setNumber(leaf, "cgroup.procs", 0)); err != nil {
			return fmt.Errorf("the process cannot move to %s: %w", leaf, err)
		}
	}
	return root.Set("cgroup.subtree_control", "+"+controller)
}

// handDown gives the controllers to the children of a cgroup within the tree.
func (l *Limiter) handDown(group cgroup.Group) error {
	if len(l.unified) == 0 || group == l.tree.Parent() {
		return nil
	}
	if have := group.Words("cgroup.subtree_control"); !slices.ContainsFunc(l.unified, func(c string) bool { return !slices.Contains(have, c) }) {
		return nil
	}
	if err := l.handDown(group.Parent()); err != nil {
		return err
	}
	return group.Set("cgroup.subtree_control", "+"+strings.Join(l.unified, " +"))
}
