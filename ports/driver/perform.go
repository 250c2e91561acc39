package driver

import (
	"context"
	"errors"
	"fmt"

	"bobbin/domain"
	"bobbin/ports"
)

// perform carries out an action whose writes are durable.
func (d *Driver) perform(action domain.Effect) {
	switch e := action.(type) {
	case domain.Call:
		d.begin(e)
	case domain.Cancel:
		d.cancel(callKey{e.Op, e.Subject})
	case domain.Reply:
		reply := d.callers[e.Call]
		delete(d.callers, e.Call)
		reply(e)
	case domain.DropLaunch:
		delete(d.launches, e.Handle)
	case domain.Halt:
		var err error
		if e.Err != "" {
			err = errors.New(e.Err)
		}
		if e.Decommissioned {
			err = domain.Decommissioned.Mark(err)
		}
		d.halted(err)
	default:
		panic(fmt.Sprintf("the driver does not do %T", action))
	}
}

// errand is the work of any call that needs no secrets, takes no seat and cannot be cancelled.
type errand struct{ driver *Driver }

func (e errand) Run(ctx context.Context, job *ports.Job) any {
	return e.driver.carryOut(ctx, job, ports.Secrets{})
}

func (e errand) Finish(answer any) { e.driver.step(answer.(domain.Event), nil) }

// alarm is the work of a timer. What is delivered to it is the effect that has set it.
type alarm struct{ errand }

func (a alarm) Finish(set any) {
	a.driver.step(domain.TimerFired{Timer: set.(domain.SetTimer).Timer}, nil)
}

// job is one of the other calls, on its way to a party.
type job struct {
	ports.Job
	driver *Driver
	launch *ports.LaunchContext

	cancel context.CancelFunc // of a transfer
	lane   *lane              // while it has a seat there, or queues for one
}

// callKey names a call in flight. No subject has two of a kind that can be cancelled.
type callKey struct {
	op      domain.Op
	subject domain.Subject
}

func keyOf(call domain.Call) callKey { return callKey{call.Op(), call.Subject()} }

func isTransfer(lane ports.Lane) bool {
	return lane == ports.LaneFetch || lane == ports.LaneUpload || lane == ports.LaneLogs
}

func (d *Driver) begin(call domain.Call) {
	route := ports.RouteOf(call.Op())
	plain := ports.Job{Lane: route.Lane, Call: call, Route: route, Work: errand{d}}
	if !route.Confidential && d.lanes[route.Lane] == nil && !isTransfer(route.Lane) {
		d.scheduler.Schedule(plain)
		return
	}
	j := &job{Job: plain, driver: d, launch: d.launchFor(call)}
	j.Work = j
	if j.Lane == ports.LaneFetch && call.(domain.Fetch).Pull != nil {
		j.Lane = ports.LanePull
	}
	if isTransfer(route.Lane) {
		j.Cancelled, j.cancel = context.WithCancel(context.Background())
		d.transfers[keyOf(call)] = j
	}
	d.schedule(j)
}

func (j *job) Run(ctx context.Context, job *ports.Job) any {
	return j.driver.carryOut(ctx, job, j.driver.secretsFor(j.Call, j.launch))
}

func (j *job) Finish(answer any) {
	d := j.driver
	if j.cancel != nil {
		d.cancel(keyOf(j.Call))
	}
	d.leave(j)
	errand{d}.Finish(answer)
}

// carryOut returns the answer. It is called away from the driver's thread.
func (d *Driver) carryOut(ctx context.Context, job *ports.Job, secrets ports.Secrets) any {
	result, err := d.ports.Do(ctx, job.Route, job.Call, secrets)
	if err == nil {
		err = remainder(job.Call)
	}
	return domain.Done{Op: job.Route.Op, Subject: job.Call.Subject(), Result: result, Err: domain.FailureOf(err)}
}

// cancel interrupts a transfer. Any other call is cancelled only if it still waits for its turn.
func (d *Driver) cancel(key callKey) {
	if j := d.transfers[key]; j != nil {
		j.cancel()
		delete(d.transfers, key)
		d.leave(j) // it may hang on a disk
	} else if j := d.dequeue(key); j != nil {
		d.fail(j.Call, context.Canceled)
	}
}

// fail answers a call that is not made.
func (d *Driver) fail(call domain.Call, err error) {
	d.scheduler.Deliver(0, errand{d}, domain.Done{Op: call.Op(), Subject: call.Subject(), Err: domain.FailureOf(err)})
}
