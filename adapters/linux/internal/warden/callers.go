package warden

import (
	"context"
	"errors"
	"os"
	"slices"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/peer"
	"bobbin/adapters/linux/internal/proc"
	"bobbin/domain"
	"bobbin/domain/pool"
	"bobbin/ports"
)

// OwnerOf says whose container has made a socket. Without root it cannot tell, and containers can read all anyway.
func (w *Warden) OwnerOf(_ context.Context, socket peer.Socket) (ports.Caller, error) {
	if uid := domain.UID(socket.UID); uid != 0 && w.isLeasable(socket.UID) {
		return ports.Caller{Contained: true, Submitter: w.userOf(uid)}, nil
	}
	groups, err := w.unleasedGroups()
	if err != nil {
		return ports.Caller{}, err
	}
	if at := slices.IndexFunc(groups, func(g cgroup.Group) bool { return hasID(g, socket.Cgroup) }); at >= 0 {
		return ports.Caller{Contained: true, Submitter: w.submitterOf(groups[at])}, nil
	}
	return w.usersOf(socket.UID, groups)
}

// IsOf reports whether one of an application's containers has made a socket.
// Without root all containers have the node's account, and nothing else to tell them by.
func (w *Warden) IsOf(socket peer.Socket, app domain.AppID) (bool, error) {
	if !w.privileged {
		return int(socket.UID) == os.Geteuid(), nil
	}
	groups, err := w.ownBranches().groups("container_")
	for _, group := range groups {
		if id, notID := domain.ParseContainerID(group.Name()); notID == nil && id.App() == app && hasMade(group, socket) {
			return true, nil
		}
	}
	return false, err
}

// hasMade goes by the account where the kernel does not tell a socket's cgroup, as Linux 5.14 does not while net_cls is in use.
func hasMade(group cgroup.Group, socket peer.Socket) bool {
	const rootCgroup = 1
	if socket.Cgroup > rootCgroup {
		return hasID(group, socket.Cgroup)
	}
	pids, _ := group.Members()
	return socket.UID != 0 && slices.ContainsFunc(pids, proc.RunsAs(socket.UID))
}

// usersOf goes by the account alone, since a socket can outlive its container in another's hands, and not every kernel tells its cgroup.
func (w *Warden) usersOf(uid uint32, groups []cgroup.Group) (caller ports.Caller, err error) {
	if uid == 0 {
		return caller, nil
	}
	var submitters []string
	for _, group := range groups {
		pids, failure := group.Members()
		err = errors.Join(err, failure)
		// The node's own downloads must not hide an operator who has its account.
		if submitter := w.submitterOf(group); slices.ContainsFunc(pids, proc.RunsAs(uid)) && (submitter != "" || uid != w.config.Node.UID) {
			submitters = append(submitters, submitter)
		}
	}
	caller.Contained = len(submitters) > 0 || uid == pool.SharedUID
	if submitters = slices.Compact(submitters); len(submitters) == 1 && w.config.AsSubmitter {
		caller.Submitter = submitters[0]
	}
	return caller, err
}

// unleasedGroups lists the cgroups of the containers and workers that have no pool uid.
func (w *Warden) unleasedGroups() (all []cgroup.Group, err error) {
	for _, branch := range w.ownBranches() {
		groups, failure := cgroupIn(branch, 0).Children("")
		all, err = append(all, groups...), errors.Join(err, failure)
	}
	return all, err
}

func hasID(group cgroup.Group, id uint64) bool {
	own, err := group.ID()
	return err == nil && own == id
}

// submitterOf is empty for a worker.
func (w *Warden) submitterOf(group cgroup.Group) string {
	user, _ := w.tenancy(0).records.Readlink(group.Name() + submitterSuffix)
	return user
}
