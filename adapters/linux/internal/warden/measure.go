package warden

import (
	"context"
	"errors"
	"time"

	"bobbin/adapters/linux/internal/limit"
	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// reading is what a measurement has found of one container.
type reading struct {
	domain.Measurement
	place     limit.Place
	virtual   bool       // was asked for
	processes []sighting // unless its cgroup told all
}

type sighting struct {
	pid  int
	born int64
}

// Measure implements [ports.Host].
func (w *Warden) Measure(ctx context.Context, request domain.Measure) ([]domain.Measurement, error) {
	w.mutex.Lock()
	before, now := w.readings, make(map[domain.ContainerID]*reading, len(request.Containers))
	w.mutex.Unlock()
	var all []domain.Measurement
	for _, at := range request.Containers {
		c := w.container(at)
		r, err := c.measure(request.Virtual, before[at.Container])
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		if r == nil {
			continue
		}
		now[at.Container], all = r, append(all, r.Measurement)
		if request.LogBytes > 0 {
			all[len(all)-1].Logs = c.weighLogs(ctx, request.LogBytes)
		}
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.readings = now
	return all, nil
}

// measure returns nil for a container that has no process. It reads each process only for what no cgroup tells.
func (c container) measure(virtual bool, last *reading) (*reading, error) {
	r, limiter := reading{Measurement: domain.Measurement{Container: c.Container}, virtual: virtual}, c.warden.limiter
	if limiter != nil {
		r.place = c.place()
		r.CPU = processorTime(r.place)
	}
	if last != nil && r.CPU > 0 && r.CPU == last.CPU && virtual == last.virtual { // what has not run has neither grown nor ended
		r = *last
		r.Memory.Settled, r.Virtual.Settled = r.Memory.Bytes, r.Virtual.Bytes
		return &r, nil
	}
	pids, err := c.processes().members()
	if len(pids) == 0 || err != nil {
		return nil, err
	}
	if limiter != nil {
		r.Overrun = limiter.Overrun(r.place)
		if resident, confined := limiter.Resident(r.place); confined {
			r.Memory, r.Confined = domain.Footprint{Bytes: resident, Settled: resident}, true
		}
	}
	if !r.Confined || virtual {
		r.addProcesses(pids, last, limiter == nil)
	}
	return &r, nil
}

func processorTime(at limit.Place) time.Duration {
	return time.Duration(at.Group.Count("cpu.stat", "usage_usec")) * time.Microsecond
}

func (r *reading) addProcesses(pids []int, last *reading, withCPU bool) {
	settled := map[sighting]bool{}
	if last != nil {
		for _, process := range last.processes {
			settled[process] = true
		}
	}
	for _, pid := range pids {
		stat := proc.ReadStat(pid)
		process := sighting{pid: pid, born: stat.Born}
		r.processes = append(r.processes, process)
		if !r.Confined {
			addTo(&r.Memory, stat.Resident, settled[process])
		}
		if r.virtual {
			addTo(&r.Virtual, stat.Virtual, settled[process])
		}
		if withCPU {
			r.CPU += stat.CPU
		}
	}
}

func (c container) weighLogs(ctx context.Context, enough int64) (size domain.LogSize) {
	for _, bytes := range fromLogDirs(ctx, c, func(logs safefs.Dir, _ uint32) int64 { return logs.Weigh(ctx, enough) }) {
		size = domain.LogSize{Largest: max(size.Largest, bytes), Total: size.Total + bytes}
	}
	return size
}

func addTo(footprint *domain.Footprint, bytes int64, settled bool) {
	footprint.Bytes += bytes
	if settled {
		footprint.Settled += bytes
	}
}
