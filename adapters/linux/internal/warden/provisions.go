package warden

import (
	"errors"
	"slices"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/limit"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/domain"
	"bobbin/domain/tags"
)

// provision is something that a container is given before its launch, and gives back after it. What it is given
// outlives neither the container nor its lease, whichever run of the warden gave it. So takeBack and scrub may
// be repeated, and may come for what was never given.
//
// One that is switched on joins the warden's provisions in its own step of [Open]. All need root.
type provision interface {
	// admit comes before the cgroup of a container, or of a worker, is made.
	admit(b *birth) error
	// give comes once a container's cgroup is there, and before its first process is.
	give(at limit.Place, launch domain.Launch, command *sandbox.Command) error
	// takeBack follows the removal of a container's cgroup.
	takeBack(at limit.Place) error
	// scrub follows the removal of a uid's cgroups from a tree, which may be that of a node that had the uid before.
	scrub(tree cgroup.Group, uid domain.UID) error
	// close leaves what containers have, since they run on.
	close()
}

// birth is a command that is about to get a cgroup.
type birth struct {
	command *sandbox.Command
	tag     tags.Tag
	// branch is where that will be.
	branch cgroup.Group
}

// admit has a command born in a new cgroup. It needs root.
func (w *Warden) admit(command *sandbox.Command, uid domain.UID, name string, tag tags.Tag) (inCgroup, error) {
	b := &birth{command: command, tag: tag, branch: w.cgroups}
	if w.unit != "" {
		command.Join = append(command.Join, w.unit)
	}
	for _, p := range w.provisions {
		if err := p.admit(b); err != nil {
			return inCgroup{}, err
		}
	}
	g := w.onBranch(b.branch, uid, name)
	return g, g.admit(command)
}

// provide has a command born as the container's first process, with all that it is given.
func (l *launch) provide(command *sandbox.Command) error {
	w := l.warden
	if !w.privileged {
		return w.container(l.Placement).processes().admit(command)
	}
	g, err := w.admit(command, l.Tenant.UID, l.Container.String(), l.Tag)
	if err != nil {
		return err
	}
	l.files = append(l.files, command.Cgroup)
	for _, p := range w.provisions {
		if err := p.give(limit.Place{UID: l.Tenant.UID, Group: g.group}, l.Launch, command); err != nil {
			return err
		}
	}
	return nil
}

// release gives back what the kernel holds for a container. It fails while that has a process.
func (c container) release() (err error) {
	at := c.place() // while its cgroup can still be found
	if err := c.processes().remove(); err != nil {
		return err
	}
	c.forget()
	for _, p := range c.warden.provisions {
		err = errors.Join(err, p.takeBack(at))
	}
	return err
}

// releaseAll is release for all of a uid's containers and workers, in one node's tree.
func (w *Warden) releaseAll(all branches, uid domain.UID) error {
	err := all.remove(uid)
	for _, p := range w.provisions {
		err = errors.Join(err, p.scrub(all[0], uid))
	}
	return err
}

func (w *Warden) closeProvisions() {
	for _, p := range slices.Backward(w.provisions) {
		p.close()
	}
}
