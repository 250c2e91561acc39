package warden

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/limit"
	"bobbin/adapters/linux/internal/loopback"
	"bobbin/adapters/linux/internal/nss"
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
	p := &loopbackProvision{asSubmitter: w.config.AsSubmitter, warn: w.warn}
	p.lifetime, p.stop = context.WithCancel(context.Background())
	w.provisions = append(w.provisions, p)
	err := w.checkLoopback()
	if err == nil {
		p.guard, err = loopback.Open(w.cgroups)
	}
	switch {
	case err == nil:
		return w.assignLeases(p)
	case w.config.Loopback.Required:
		return fmt.Errorf("%s is true, and this host cannot keep loopback private: %w", loopbackKey, err)
	default:
		w.warn(sharedLoopback + ": " + err.Error())
		return nil
	}
}

// assignLeases is for containers that are from before any guard, and for look-ups that the last warden did not finish.
func (w *Warden) assignLeases(p *loopbackProvision) (err error) {
	for uid, t := range w.tenancies {
		if uid != 0 && t.user != "" {
			_, failure := p.guard.Assign(uint32(uid), t.user)
			err = errors.Join(err, failure)
			p.admitAccount(uint32(uid), t.user)
		}
	}
	return err
}

// loopbackProvision keeps a container's sockets on loopback, and its abstract ones, from other submitters.
type loopbackProvision struct {
	guard       *loopback.Guard // nil if the kernel cannot have one
	asSubmitter bool
	warn        func(string)

	lookUps  sync.WaitGroup
	lifetime context.Context
	stop     context.CancelFunc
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
	// Landlock comes second, since it also keeps a container from the host's abstract sockets.
	if command.OwnSockets = p.guard == nil || p.guard.Lacks().Abstract != nil; p.guard == nil {
		return nil
	}
	uid, submitter := command.Owner.UID, launch.Tenant.User
	isNew, err := p.guard.Assign(uid, submitter)
	if isNew && err == nil {
		p.admitAccount(uid, submitter)
	}
	return err
}

// admitAccount lets in the submitter's own account, if the host has one. No launch waits for a directory service to say so.
func (p *loopbackProvision) admitAccount(uid uint32, submitter string) {
	p.lookUps.Go(func() {
		account, err := nss.Await(p.lifetime, submitter)
		if err != nil {
			return
		}
		if err := p.guard.Admit(uid, submitter, account.UID); err != nil {
			p.warn(fmt.Sprintf("the account %s cannot reach what its jobs bind to loopback: %v", submitter, err))
		}
	})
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
	p.stop()
	p.lookUps.Wait()
	if p.guard != nil {
		p.guard.Close()
	}
}
