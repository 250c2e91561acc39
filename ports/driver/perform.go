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
	case domain.CancelLaunch:
		d.cancelLaunch(e.Container)
	case domain.Launch:
		d.schedule(d.newJob(action, ports.LaneLaunch, d.launches[e.Handle]))
	default:
		d.schedule(d.newJob(action, laneOf(action), nil))
	}
}

// beginTransfer starts a download or upload, which can be cancelled. No subject has two at once.
func (d *Driver) beginTransfer(id domain.Subject, j *job) {
	j.Cancelled, j.cancel = context.WithCancel(context.Background())
	d.transfers[id] = j
	d.schedule(j)
}

func (d *Driver) endTransfer(id domain.Subject) {
	if j := d.transfers[id]; j != nil {
		j.cancel()
		delete(d.transfers, id)
		d.leave(j) // it may hang on a disk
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
	case domain.CheckDisk, domain.Weigh, domain.CheckHost, domain.RunScript:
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
	ports.Job
	secrets *ports.LaunchContext
	result  domain.Event
	cancel  context.CancelFunc // of a transfer
	lane    *lane              // while it has a seat there, or queues for one
}

func (d *Driver) newJob(effect domain.Effect, lane ports.Lane, secrets *ports.LaunchContext) *job {
	j := take(&d.spareJobs)
	if j.Run == nil {
		then := func() { d.finish(j) }
		j.Run = func(ctx context.Context) func() {
			j.result = d.ports.call(ctx, j.Effect, j.secrets)
			return then
		}
	}
	j.Lane, j.Effect, j.secrets = lane, effect, secrets
	return j
}

func (d *Driver) finish(j *job) {
	result := j.result
	switch e := result.(type) {
	case domain.Fetched:
		d.endTransfer(e.Resource.Subject())
	case domain.Published:
		d.endTransfer(e.Resource.Subject())
	case domain.LogsAggregated:
		d.endTransfer(e.App.Subject())
	}
	d.leave(j)
	*j = job{Job: ports.Job{Run: j.Run}}
	keep(&d.spareJobs, j)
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
