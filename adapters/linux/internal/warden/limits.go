package warden

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"bobbin/adapters/linux/internal/limit"
	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/safefs"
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

// sighting is a process that a measurement has met.
type sighting struct {
	pid  int
	born int64
}

// Measure implements [ports.Monitor].
func (w *Warden) Measure(ctx context.Context, request domain.Measure) (all []domain.Measurement, _ error) {
	w.mutex.Lock()
	before, now := w.sighted, map[sighting]bool{}
	w.mutex.Unlock()
	for _, at := range request.Containers {
		c := w.container(at)
		pids, err := c.processes().members()
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		if len(pids) > 0 {
			m := c.measure(pids, request.Virtual, before, now)
			if request.LogBytes > 0 {
				m.Logs = c.weighLogs(ctx, request.LogBytes)
			}
			all = append(all, m)
		}
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.sighted = now
	return all, nil
}

// measure reads each process only for what no cgroup tells.
func (c container) measure(pids []int, virtual bool, before, now map[sighting]bool) domain.Measurement {
	m, limiter := domain.Measurement{Container: c.Container}, c.warden.limiter
	if limiter != nil {
		at := c.place()
		m.CPU, m.Overrun = time.Duration(at.Group.Count("cpu.stat", "usage_usec"))*time.Microsecond, limiter.Overrun(at)
		if resident, confined := limiter.Resident(at); confined {
			m.Memory, m.Confined = domain.Footprint{Bytes: resident, Settled: resident}, true
		}
	}
	if m.Confined && !virtual {
		return m
	}
	for _, pid := range pids {
		stat := proc.ReadStat(pid)
		process := sighting{pid: pid, born: stat.Born}
		if now[process] = true; !m.Confined {
			addTo(&m.Memory, stat.Resident, before[process])
		}
		if virtual {
			addTo(&m.Virtual, stat.Virtual, before[process])
		}
		if limiter == nil {
			m.CPU += stat.CPU
		}
	}
	return m
}

func (c container) weighLogs(ctx context.Context, enough int64) (size domain.LogSize) {
	_ = c.inLogDirs(func(app safefs.Dir, _ uint32) error { // a disk that fails has no say
		return in(app, c.Container.String(), func(logs safefs.Dir) error {
			bytes := logs.Weigh(ctx, enough)
			size = domain.LogSize{Largest: max(size.Largest, bytes), Total: size.Total + bytes}
			return nil
		})
	})
	return size
}

func addTo(footprint *domain.Footprint, bytes int64, settled bool) {
	if footprint.Bytes += bytes; settled {
		footprint.Settled += bytes
	}
}
