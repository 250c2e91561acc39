package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"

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
		d.halt(e)
	case domain.DropLaunch:
		delete(d.launches, e.Handle)

	case domain.Claim:
		task(d, ports.LaneAccount, e, domain.TaskClaim, e.Tenant.UID.Subject(), d.ports.Accounts.Claim)
	case domain.Scrub:
		task(d, ports.LaneDelete, e, domain.TaskScrub, e.UID.Subject(), d.ports.Accounts.Scrub)

	case domain.Fetch:
		d.fetch(e)
	case domain.CancelFetch:
		if cancel := d.fetches[e.Resource]; cancel != nil {
			cancel()
		}
	case domain.RemoveResource:
		task(d, ports.LaneDelete, e, domain.TaskRemoveResource, e.Entry.ID.Subject(), d.ports.Resources.RemoveResource)

	case domain.Launch:
		d.launch(e)
	case domain.Await:
		d.run(ports.LaneAwait, action, func(ctx context.Context) domain.Event {
			exit, err := d.ports.Containers.Await(ctx, e)
			return domain.Exited{Container: e.Container, Exit: exit, Err: text(err)}
		})
	case domain.SendSignal:
		task(d, ports.LaneSignal, e, domain.TaskSendSignal, e.Container.Subject(), d.ports.Containers.SendSignal)
	case domain.RemoveContainer:
		task(d, ports.LaneDelete, e, domain.TaskRemoveContainer, e.Container.Subject(), d.ports.Containers.RemoveContainer)

	case domain.RemoveApp:
		task(d, ports.LaneDelete, e, domain.TaskRemoveApp, e.App.Subject(), d.ports.Directories.RemoveApp)
	case domain.HandOverLogs:
		task(d, ports.LaneDelete, e, domain.TaskHandOverLogs, e.App.Subject(), d.ports.Directories.HandOverLogs)
	case domain.RemoveLogs:
		task(d, ports.LaneDelete, e, domain.TaskRemoveLogs, e.App.Subject(), d.ports.Directories.RemoveLogs)

	case domain.Register:
		d.run(ports.LaneCluster, action, func(ctx context.Context) domain.Event {
			admission, err := d.ports.Manager.Register(ctx, e.Registration)
			return domain.Registered{Admission: admission, Err: text(err)}
		})
	case domain.Heartbeat:
		d.run(ports.LaneCluster, action, func(ctx context.Context) domain.Event {
			orders, err := d.ports.Manager.Heartbeat(ctx, e.Report)
			return domain.HeartbeatAnswered{Orders: orders, Err: text(err)}
		})
	case domain.Unregister:
		d.run(ports.LaneCluster, action, func(ctx context.Context) domain.Event {
			return domain.Finished{Task: domain.TaskUnregister, Err: text(d.ports.Manager.Unregister(ctx))}
		})
	default:
		panic(fmt.Sprintf("the driver cannot perform %T", action))
	}
}

func (d *Driver) halt(halt domain.Halt) {
	if halt.Err != "" {
		d.halted(errors.New(halt.Err))
	} else {
		d.halted(nil)
	}
}

func (d *Driver) launch(launch domain.Launch) {
	secrets := d.launches[launch.Handle]
	task(d, ports.LaneLaunch, launch, domain.TaskLaunch, launch.Container.Subject(), func(ctx context.Context, launch domain.Launch) error {
		if secrets == nil {
			return errors.New("its launch context is missing from the node's store")
		}
		return d.ports.Containers.Launch(ctx, launch, secrets)
	})
}

func (d *Driver) fetch(fetch domain.Fetch) {
	var credentials []byte
	if secrets := d.launches[fetch.Credentials]; secrets != nil {
		credentials = secrets.Credentials
	}
	id := fetch.Entry.ID
	cancelled, cancel := context.WithCancel(context.Background())
	d.fetches[id] = cancel
	d.scheduler.Schedule(ports.Job{Lane: ports.LaneFetch, Effect: fetch, Cancelled: cancelled, Run: func(ctx context.Context) func() {
		bytes, err := d.ports.Resources.Fetch(ctx, fetch, credentials)
		return func() {
			cancel()
			delete(d.fetches, id)
			d.step(domain.Fetched{Resource: id, Bytes: bytes, Err: text(err)}, nil)
		}
	}})
}

// task runs a call whose only result is success or failure.
func task[E domain.Effect](d *Driver, lane ports.Lane, effect E, name domain.Task, subject domain.Subject, call func(context.Context, E) error) {
	d.run(lane, effect, func(ctx context.Context) domain.Event {
		return domain.Finished{Task: name, Subject: subject, Err: text(call(ctx, effect))}
	})
}

func (d *Driver) run(lane ports.Lane, effect domain.Effect, call func(context.Context) domain.Event) {
	d.scheduler.Schedule(ports.Job{Lane: lane, Effect: effect, Run: func(ctx context.Context) func() {
		event := call(ctx)
		return func() { d.step(event, nil) }
	}})
}

// text never gives an error the empty text, which events read as success.
func text(err error) string {
	if err == nil {
		return ""
	}
	return cmp.Or(err.Error(), "unknown error")
}
