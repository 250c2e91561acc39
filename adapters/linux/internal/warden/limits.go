package warden

import (
	"encoding/json"
	"errors"
	"maps"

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
	if w.limiter, err = limit.Open(options); err != nil || maps.Equal(w.limiter.Legacy, options.Earlier) {
		return err
	}
	content, err := json.Marshal(w.limiter.Legacy)
	return errors.Join(err, w.records.Replace(legacyRecord, content, 0o600))
}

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

// confine follows admit, so the limits are there before the first process is.
func (l *launch) confine(command *sandbox.Command) error {
	w := l.warden
	if w.limiter == nil {
		return nil
	}
	join, err := w.limiter.Confine(w.container(l.Placement).place(), limit.Size{Capacity: l.Capacity, Opportunistic: l.Opportunistic})
	command.Join = append(command.Join, join...)
	return err
}

// noteLimits adds the limits that a container has run into.
func (c container) noteLimits(exit *domain.Exit) {
	if limiter := c.warden.limiter; limiter != nil {
		at := c.place()
		exit.Overrun, exit.ProcessLimit = limiter.Overrun(at), limiter.ProcessLimit(at)
	}
}

// removeCgroups fails while the container has a process.
func (c container) removeCgroups() error {
	limiter := c.warden.limiter
	if limiter == nil {
		return c.processes().remove()
	}
	at := c.place()
	if err := c.processes().remove(); err != nil {
		return err
	}
	return limiter.Release(at)
}
