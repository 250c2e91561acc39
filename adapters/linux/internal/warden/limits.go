package warden

import (
	"encoding/json"
	"errors"
	"maps"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/limit"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/domain"
)

// legacyRecord has the node's v1 cgroups, which the next run may be started too far from to find.
const legacyRecord = "cgroups-v1"

func (w *Warden) openLimits() (err error) {
	if !w.privileged {
		return nil
	}
	options := limit.Options{Rules: w.config.Limits, Tree: w.cgroups, MayMove: w.config.Delegated}
	if stored, err := w.records.Read(legacyRecord, 0); err == nil {
		_ = json.Unmarshal(stored, &options.Earlier) // if it is torn, so is the boot that it told of
	}
	if w.limiter, err = limit.Open(options); w.limiter != nil {
		w.provisions = append(w.provisions, limits{w.limiter})
	}
	if err != nil || maps.Equal(w.limiter.Legacy, options.Earlier) {
		return err
	}
	content, err := json.Marshal(w.limiter.Legacy)
	return errors.Join(err, w.records.Replace(legacyRecord, content, 0o600))
}

// limits is the provision of memory, processor time and processes. Workers have none.
type limits struct{ limiter *limit.Limiter }

func (limits) admit(*birth) error { return nil }

func (p limits) give(at limit.Place, launch domain.Launch, command *sandbox.Command) error {
	join, err := p.limiter.Confine(at, limit.Size{Capacity: launch.Capacity, Opportunistic: launch.Opportunistic})
	command.Join = append(command.Join, join...)
	return err
}

func (p limits) takeBack(at limit.Place) error                 { return p.limiter.Release(at) }
func (p limits) scrub(tree cgroup.Group, uid domain.UID) error { return p.limiter.Scrub(tree, uid) }
func (p limits) close()                                        { p.limiter.Close() }

// LimitNotices says which limits the host cannot give, and why.
func (w *Warden) LimitNotices() []string {
	if w.limiter == nil {
		return nil
	}
	return w.limiter.Notices
}

// place is meaningful only with root.
func (c container) place() limit.Place {
	return limit.Place{UID: c.Tenant.UID, Group: c.warden.inCgroup(c.Tenant.UID, c.Container.String()).group}
}

// noteLimits adds the limits that a container has run into, and what it has used.
func (c container) noteLimits(exit *domain.Exit) {
	if limiter := c.warden.limiter; limiter != nil {
		at := c.place()
		exit.Overrun, exit.ProcessLimit = limiter.Overrun(at), limiter.ProcessLimit(at)
		exit.Used = domain.Consumption{PeakBytes: limiter.Peak(at), CPU: processorTime(at)}
	}
}
