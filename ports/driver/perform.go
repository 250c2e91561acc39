package driver

import (
	"context"
	"errors"

	"bobbin/domain"
	"bobbin/ports"
)

// perform carries out an action whose writes are durable.
func (d *Driver) perform(action domain.Effect) {
	switch e := action.(type) {
	case domain.Reply:
		reply := d.callers[e.Call]
		delete(d.callers, e.Call)
		reply(e)
	case domain.Halt:
		var err error
		if e.Err != "" {
			err = errors.New(e.Err)
		}
		d.halted(err)
	case domain.DropLaunch:
		delete(d.launches, e.Handle)
	case domain.CancelFetch:
		d.endTransfer(e.Resource.Subject())
	case domain.CancelPublish:
		d.endTransfer(e.Resource.Subject())
	case domain.Fetch:
		d.beginTransfer(e.Entry.ID.Subject(), d.newJob(action, ports.LaneFetch, d.launches[e.Credentials]))
	case domain.Publish:
		d.beginTransfer(e.Entry.ID.Subject(), d.newJob(action, ports.LaneUpload, nil))
	case domain.AggregateLogs:
		d.beginTransfer(e.App.Subject(), d.newJob(action, ports.LaneLogs, d.launches[e.Credentials]))
	case domain.CancelAggregation:
		d.endTransfer(e.App.Subject())
	case domain.Launch:
		d.scheduler.Schedule(d.newJob(action, ports.LaneLaunch, d.launches[e.Handle]))
	default:
		d.scheduler.Schedule(d.newJob(action, laneOf(action), nil))
	}
}

// beginTransfer starts a download or upload, which can be cancelled. No subject has two at once.
func (d *Driver) beginTransfer(id domain.Subject, job ports.Job) {
	job.Cancelled, d.transfers[id] = context.WithCancel(context.Background())
	d.scheduler.Schedule(job)
}

func (d *Driver) endTransfer(id domain.Subject) {
	if cancel := d.transfers[id]; cancel != nil {
		cancel()
		delete(d.transfers, id)
	}
}

func laneOf(action domain.Effect) ports.Lane {
	switch action.(type) {
	case domain.Register, domain.Heartbeat, domain.Unregister:
		return ports.LaneCluster
	case domain.Claim:
		return ports.LaneAccount
	case domain.LookUpGroups:
		return ports.LaneGroups
	case domain.Measure:
		return ports.LaneMonitor
	case domain.Await, domain.WatchTags:
		return ports.LaneAwait
	case domain.CheckDisk, domain.CheckHost, domain.RunScript:
		return ports.LaneDisk
	case domain.LinkResources, domain.ResetContainer:
		return ports.LaneLaunch
	case domain.SendSignal, domain.Resize:
		return ports.LaneSignal
	default:
		return ports.LaneDelete
	}
}

// job is one effect on its way to a port, and its result on the way back.
type job struct {
	effect  domain.Effect
	secrets *ports.LaunchContext
	result  domain.Event
	run     func(context.Context) func()
}

func (d *Driver) newJob(effect domain.Effect, lane ports.Lane, secrets *ports.LaunchContext) ports.Job {
	j := take(&d.spareJobs)
	if j.run == nil {
		then := func() { d.finish(j) }
		j.run = func(ctx context.Context) func() {
			j.result = d.ports.call(ctx, j.effect, j.secrets)
			return then
		}
	}
	j.effect, j.secrets = effect, secrets
	return ports.Job{Lane: lane, Effect: effect, Run: j.run}
}

func (d *Driver) finish(j *job) {
	result := j.result
	*j = job{run: j.run}
	keep(&d.spareJobs, j)
	switch e := result.(type) {
	case domain.Fetched:
		d.endTransfer(e.Resource.Subject())
	case domain.Published:
		d.endTransfer(e.Resource.Subject())
	case domain.LogsAggregated:
		d.endTransfer(e.App.Subject())
	}
	d.step(result, nil)
}

// alarm is one timer that has been set.
type alarm struct {
	timer domain.Timer
	ring  func()
}

func (d *Driver) newAlarm(timer domain.Timer) *alarm {
	a := take(&d.spareAlarms)
	if a.timer = timer; a.ring == nil {
		a.ring = func() {
			keep(&d.spareAlarms, a)
			d.step(domain.TimerFired{Timer: a.timer}, nil)
		}
	}
	return a
}

// maxSpares keeps a burst's worth from being held for ever.
const maxSpares = 64

func keep[T any](spares *[]*T, spare *T) {
	if len(*spares) < maxSpares {
		*spares = append(*spares, spare)
	}
}

func take[T any](spares *[]*T) *T {
	last := len(*spares) - 1
	if last < 0 {
		return new(T)
	}
	spare := (*spares)[last]
	*spares = (*spares)[:last]
	return spare
}
