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
		d.schedule(d.newJob(e))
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
		d.halted(err)
	default:
		panic(fmt.Sprintf("the driver does not do %T", action))
	}
}

// job is one call on its way to a party, and its answer on the way back.
type job struct {
	ports.Job
	driver *Driver
	launch *ports.LaunchContext
	answer domain.Event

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

func (d *Driver) newJob(call domain.Call) *job {
	route := ports.RouteOf(call.Op())
	j := &job{Job: ports.Job{Lane: route.Lane, Call: call, Route: route}, driver: d, launch: d.launchFor(call)}
	j.Work = j
	if j.Lane == ports.LaneFetch && call.(domain.Fetch).Pull != nil {
		j.Lane = ports.LanePull
	}
	if isTransfer(route.Lane) {
		j.Cancelled, j.cancel = context.WithCancel(context.Background())
		d.transfers[keyOf(call)] = j
	}
	return j
}

func (j *job) Run(ctx context.Context) {
	result, err := j.driver.ports.Do(ctx, j.Route, j.Call, j.driver.secretsFor(j.Call, j.launch))
	if err == nil {
		err = remainder(j.Call)
	}
	j.answer = domain.Done{Op: j.Route.Op, Subject: j.Call.Subject(), Result: result, Err: domain.FailureOf(err)}
}

func (j *job) Finish() {
	d := j.driver
	if j.cancel != nil {
		d.cancel(keyOf(j.Call))
	}
	d.leave(j)
	d.step(j.answer, nil)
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
	done := domain.Done{Op: call.Op(), Subject: call.Subject(), Err: domain.FailureOf(err)}
	d.scheduler.After(0, func() { d.step(done, nil) })
}
