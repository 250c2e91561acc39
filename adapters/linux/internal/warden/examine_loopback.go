package warden

import (
	"errors"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/loopback"
	"bobbin/adapters/linux/internal/sandbox"
)

func (e *examiner) loopback() {
	if !e.wantsPrivateLoopback() {
		return
	}
	e.wellUnless(func() {
		root, _ := cgroup.Find(e.config.CgroupRoot) // controlGroups has said why not
		lacks, err := loopback.Try(root)
		if err = errors.Join(e.checkLoopback(), err); err != nil {
			e.sharedLoopback(err)
			e.abstractSockets(err)
			return
		}
		if host, _ := studyNetwork(); host.pathsAreFragile() {
			e.flaw("loopback is private only until something on this host uses the net_cls controller", "Boot Linux 5.15 or later, or with cgroup_no_v1=net_cls,net_prio.")
		}
		if lacks.Accounts != nil {
			e.flaw("every account of this host can reach what a job binds to loopback: "+lacks.Accounts.Error(), "Boot Linux 5.8 or later, built with CONFIG_DEBUG_INFO_BTF.")
		}
		if lacks.Abstract != nil {
			e.abstractSockets(lacks.Abstract)
		}
	}, "what a job binds there is its submitter's alone, and its abstract sockets are out of other submitters' reach; the kernel has no way to keep the host's own accounts from those")
}

func (e *examiner) sharedLoopback(cause error) {
	complain := e.flaw
	if e.config.Loopback.Required {
		complain = e.fault
	}
	complain(sharedLoopback+": "+cause.Error(), "Boot Linux 5.15 or later and let Bobbin call bpf(2) with CAP_SYS_ADMIN and CAP_NET_ADMIN, or set "+loopbackKey+" to false.")
}

// abstractSockets says what follows if the guard cannot judge them.
func (e *examiner) abstractSockets(cause error) {
	text := "this kernel has no way to keep one container from another's abstract sockets: "
	if sandbox.CanScope() {
		text = "a container reaches no abstract socket but its own, not even a service of the host's: "
	}
	e.flaw(text+cause.Error(), "Boot Linux 6.0 or later (6.4 on arm64) with CONFIG_DEBUG_INFO_BTF, which lets root load BPF programs for its security hooks, and has bpf in its lsm= parameter.")
}
