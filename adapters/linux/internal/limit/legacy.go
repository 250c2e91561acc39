package limit

import (
	"errors"
	"fmt"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/domain"
)

// In v1 a node's cgroups are OWN/bobbin-HASH/uid-N.container_ID. They only limit: v2 tracks and kills.
func legacyPrefix(uid domain.UID) string { return fmt.Sprintf("uid-%d.", uid) }

func (l *Limiter) findLegacy(earlier map[string]cgroup.Group) error {
	l.Legacy = map[string]cgroup.Group{}
	for _, controller := range []string{memory, cpu, pids} {
		last := earlier[controller]
		if last != "" {
			last.RemoveIfUnused()
			if last.Exists() {
				l.Legacy[controller] = last
				continue
			}
		}
		own, err := cgroup.FindLegacy(controller)
		if err != nil {
			return err
		}
		// In a container, the hierarchy may be mounted read-only.
		if own != "" && own.IsWritable() {
			l.Legacy[controller] = own.Child(l.tree.Name())
		}
	}
	return nil
}

// Scrub removes what a uid has in v1 beneath the tree of a node, which is this one or one that was started beside it.
func (l *Limiter) Scrub(node cgroup.Group, uid domain.UID) (err error) {
	for _, own := range l.Legacy {
		tree := own.Parent().Child(node.Name())
		groups, failure := tree.Children(legacyPrefix(uid))
		for _, group := range groups {
			failure = errors.Join(failure, group.Remove())
		}
		if err = errors.Join(err, failure); tree != own {
			tree.RemoveIfUnused()
		}
	}
	return err
}

// Close removes the v1 cgroups of a node without containers.
func (l *Limiter) Close() {
	for _, tree := range l.Legacy {
		tree.RemoveIfUnused()
	}
}
