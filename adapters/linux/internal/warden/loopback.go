package warden

import (
	"errors"
	"fmt"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/limit"
	"bobbin/adapters/linux/internal/loopback"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/domain"
)

const (
	loopbackKey    = "bobbin.container.private-loopback"
	sharedLoopback = "every container can reach what another binds to loopback"
)

// wantsPrivateLoopback is false where submitters share an account, since they can then take each other's sockets anyway.
func (w *Warden) wantsPrivateLoopback() bool {
	return w.privileged && w.config.Loopback.Private && (len(w.config.Pool) > 0 || w.config.AsSubmitter)
}

// checkLoopback returns why this host's sockets would escape a guard.
func (w *Warden) checkLoopback() error {
	if host, err := studyNetwork(); err != nil || !host.pathsAreFragile() || w.tagger.own == "" {
		return err
	}
	return errors.New("before Linux 5.15, tags by class id take sockets out of the reach of a cgroup's BPF programs")
}

func (w *Warden) openLoopback() error {
	if !w.privileged {
		return nil
	}
	if !w.wantsPrivateLoopback() {
		_ = loopback.Lift(w.cgroups) // a kernel that refuses has had no guard
		return nil
	}
	p := &loopbackProvision{asSubmitter: w.config.AsSubmitter}
	w.provisions = append(w.provisions, p)
	err := w.checkLoopback()
	if err == nil {
		p.guard, err = loopback.Open(w.cgroups)
	}
	switch {
	case err == nil:
		return w.assignLeases(p.guard)
	case w.config.Loopback.Required:
		return fmt.Errorf("%s is true, and this host cannot keep loopback private: %w", loopbackKey, err)
	default:
		w.warn(sharedLoopback + ": " + err.Error())
		return nil
	}
}

// assignLeases is for containers that are from before any guard.
func (w *Warden) assignLeases(guard *loopback.Guard) (err error) {
	for uid, t := range w.tenancies {
		if uid != 0 && t.user != "" {
			err = errors.Join(err, guard.Assign(uint32(uid), t.user))
		}
	}
	return err
}

// loopbackProvision keeps a container's sockets on loopback, and its abstract ones, from other submitters.
type loopbackProvision struct {
	guard       *loopback.Guard // nil if the kernel cannot have one
	asSubmitter bool
}

func (p *loopbackProvision) admit(*birth) error {
	if p.guard == nil {
		return nil
	}
	return p.guard.Cover()
}

func (p *loopbackProvision) give(at limit.Place, launch domain.Launch, command *sandbox.Command) error {
	if at.UID == 0 && !p.asSubmitter { // its application is from before the pool
		return nil
	}
	if command.OwnSockets = true; p.guard == nil {
		return nil
	}
	return p.guard.Assign(command.Owner.UID, launch.Tenant.User)
}

// takeBack leaves the uid its submitter, whose other containers may run on.
func (*loopbackProvision) takeBack(limit.Place) error { return nil }

func (p *loopbackProvision) scrub(_ cgroup.Group, uid domain.UID) error {
	if p.guard == nil {
		return nil
	}
	return p.guard.Forget(uint32(uid))
}

func (p *loopbackProvision) close() {
	if p.guard != nil {
		p.guard.Close()
	}
}

func (e *examiner) loopback() {
	if !e.wantsPrivateLoopback() {
		return
	}
	e.wellUnless(func() {
		complain := e.flaw
		if e.config.Loopback.Required {
			complain = e.fault
		}
		host, _ := studyNetwork() // checkLoopback says why not
		if err := errors.Join(e.checkLoopback(), loopback.Try()); err != nil {
			complain(sharedLoopback+": "+err.Error(), "Boot Linux 5.15 or later and let Bobbin call bpf(2), or set "+loopbackKey+" to false.")
		} else if host.pathsAreFragile() {
			e.flaw("loopback is private only until something on this host uses the net_cls controller", "Boot Linux 5.15 or later, or with cgroup_no_v1=net_cls,net_prio.")
		}
		if !sandbox.CanScope() {
			e.flaw("this kernel has no way to keep one container from another's abstract sockets", "Boot Linux 6.12 or later, with landlock among its security modules.")
		}
	}, "what a job binds there, and its abstract sockets, are out of other submitters' reach")
}
