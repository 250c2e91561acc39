// Package driver connects the core to the ports: it turns effects into jobs, and
// their results into events. It is the same in production and in the simulator,
// so it has no goroutine, channel or clock; a [ports.Scheduler] lends it those.
package driver

import (
	"context"
	"fmt"
	"maps"

	"bobbin/domain"
	"bobbin/ports"
)

// Ports is the world of one node.
type Ports struct {
	Store       ports.Store
	Manager     ports.ResourceManager
	Surveyor    ports.Surveyor
	Accounts    ports.Accounts
	Containers  ports.Containers
	Resources   ports.Resources
	Directories ports.Directories
	KeptApps    ports.KeptApps
	Disks       ports.Disks
	Adjuster    ports.Adjuster
	// Publisher is needed only with [domain.Config.SharedCache].
	Publisher ports.Publisher
	// Scripts and Examiner are needed only with [domain.Config.Probes].
	Scripts  ports.Scripts
	Examiner ports.Examiner
	// Tags and Groups are needed only with [domain.Config.Tagging].
	Tags    ports.Tags
	Groups  ports.Groups
	Monitor ports.Monitor
	// Aggregator is needed only with [domain.Config.Aggregation].
	Aggregator ports.Aggregator
	// Tokens may be nil.
	Tokens    ports.Tokens
	Observers []ports.Observer
	// Checkpointer may be nil.
	Checkpointer ports.Checkpointer
	// StoreFailed, unless nil, hears of each failed commit. The driver tries again until one succeeds.
	StoreFailed func(error)
	// Workers bounds how many jobs of a lane run at once. A lane that is not listed has no bound.
	Workers map[ports.Lane]int
}

// Driver runs one core. All its methods must be called on one thread, the scheduler's.
type Driver struct {
	core      *domain.Core
	ports     Ports
	scheduler ports.Scheduler
	halted    func(error)

	journal   journal
	stall     stall
	lanes     map[ports.Lane]*lane
	launches  map[domain.LaunchHandle]*ports.LaunchContext
	transfers map[domain.Subject]*job
	callers   map[domain.CallID]func(domain.Reply)
	lastCall  domain.CallID

	// Jobs and alarms are used again, which spares the simulator a third of its garbage.
	spareJobs   []*job
	spareAlarms []*alarm
}

// Start loads the stored state and runs the node until it calls halted, with nil after a clean stop.
func Start(config domain.Config, world Ports, scheduler ports.Scheduler, halted func(error)) *Driver {
	d := &Driver{
		core: domain.New(config), ports: world, scheduler: scheduler, halted: halted,
		launches:  map[domain.LaunchHandle]*ports.LaunchContext{},
		lanes:     newLanes(world.Workers),
		transfers: map[domain.Subject]*job{},
		callers:   map[domain.CallID]func(domain.Reply){},
	}
	d.journal, d.stall.tick = newJournal(d), d.tick
	scheduler.Schedule(ports.Job{Lane: ports.LaneStore, Run: d.load})
	return d
}

func (d *Driver) load(ctx context.Context) func() {
	stored, err := d.ports.Store.Load(ctx)
	if err != nil {
		return func() { d.halted(fmt.Errorf("load the node's state: %w", err)) }
	}
	survey, err := d.ports.Surveyor.Survey(ctx)
	if err != nil {
		return func() { d.halted(fmt.Errorf("survey the host: %w", err)) }
	}
	return func() {
		maps.Copy(d.launches, stored.Launches)
		d.step(domain.Started{Records: stored.Records, Survey: survey}, nil)
	}
}

// Inspect describes what the node holds. Some of it may not be durable yet.
func (d *Driver) Inspect() domain.Inventory { return d.core.Inspect() }

// Application is [ports.Applications.Application].
func (d *Driver) Application(id domain.AppID) (ports.Application, error) {
	view, refusal := d.core.View(id)
	if refusal != nil {
		return ports.Application{}, refusal
	}
	application := ports.Application{AppView: view}
	if launch := d.launches[view.ServiceData]; launch != nil {
		application.Services = launch.Services
	}
	return application, nil
}

// RequestStop begins a clean stop.
func (d *Driver) RequestStop() {
	d.stall.stopping = true
	d.step(domain.StopRequested{}, nil)
}

// StartContainer is [ports.Node.Start], answered through reply.
func (d *Driver) StartContainer(caller domain.AppID, spec domain.ContainerSpec, launch *ports.LaunchContext, reply func(domain.Reply)) {
	spec.Runtime = launch.Runtime()
	d.step(domain.StartCalled{Call: d.expect(reply), Caller: caller, Spec: spec}, launch)
}

// StopContainer is [ports.Node.Stop], answered through reply.
func (d *Driver) StopContainer(caller domain.AppID, id domain.ContainerID, reply func(domain.Reply)) {
	d.step(domain.StopCalled{Call: d.expect(reply), Caller: caller, Container: id}, nil)
}

// ContainerStatus is [ports.Node.Status], answered through reply.
func (d *Driver) ContainerStatus(caller domain.AppID, id domain.ContainerID, reply func(domain.Reply)) {
	d.step(domain.StatusCalled{Call: d.expect(reply), Caller: caller, Container: id}, nil)
}

// SignalContainer is [ports.Node.Signal], answered through reply.
func (d *Driver) SignalContainer(caller domain.AppID, id domain.ContainerID, signal domain.Signal, reply func(domain.Reply)) {
	d.step(domain.SignalCalled{Call: d.expect(reply), Caller: caller, Container: id, Signal: signal}, nil)
}

// UpdateContainer is [ports.Reviser.Update], answered through reply.
func (d *Driver) UpdateContainer(caller domain.AppID, update domain.ContainerUpdate, reply func(domain.Reply)) {
	d.step(domain.UpdateCalled{Call: d.expect(reply), Caller: caller, Update: update}, nil)
}

// ReviseContainer is [ports.Reviser.Revise], answered through reply.
func (d *Driver) ReviseContainer(caller domain.AppID, revision domain.Revision, launch *ports.LaunchContext, reply func(domain.Reply)) {
	revision.Runtime = launch.Runtime()
	d.step(domain.ReviseCalled{Call: d.expect(reply), Caller: caller, Revision: revision}, launch)
}

// ResourceStatuses is [ports.Reviser.ResourceStatuses], answered through reply.
func (d *Driver) ResourceStatuses(caller domain.AppID, id domain.ContainerID, reply func(domain.Reply)) {
	d.step(domain.StatusCalled{Call: d.expect(reply), Caller: caller, Container: id, Resources: true}, nil)
}

func (d *Driver) expect(reply func(domain.Reply)) domain.CallID {
	d.lastCall++
	d.callers[d.lastCall] = reply
	return d.lastCall
}

// step feeds one event to the core. offered is the launch context that came with it, if any.
func (d *Driver) step(event domain.Event, offered *ports.LaunchContext) {
	now := d.scheduler.Now()
	if c := d.ports.Checkpointer; c != nil && c.WantsCheckpoint() {
		c.Checkpoint(now, d.core.Snapshot())
	}
	effects := d.core.Step(now, event)
	for _, observer := range d.ports.Observers {
		observer.Observe(now, event, effects)
	}
	for _, effect := range effects {
		switch e := effect.(type) {
		case domain.Changed:
		case domain.SetTimer:
			d.scheduler.After(e.After, d.newAlarm(e.Timer).ring)
		case domain.Save, domain.Erase:
			d.journal.write(ports.Write{Effect: effect})
		case domain.KeepLaunch:
			d.keep(e, offered)
		case domain.DropLaunch:
			d.journal.write(ports.Write{Effect: effect})
			d.journal.hold(effect) // an earlier action that still waits may need it
		default:
			d.journal.hold(effect)
		}
	}
	d.advance()
}

func (d *Driver) keep(effect domain.KeepLaunch, launch *ports.LaunchContext) {
	switch earlier := d.launches[effect.Inherits]; {
	case launch == nil:
	case effect.Only == domain.PartServices:
		launch = &ports.LaunchContext{Services: launch.Services}
	case effect.Only == domain.PartTokens && launch.Tokens != nil:
		launch = &ports.LaunchContext{Credentials: launch.Tokens}
	case effect.Only == domain.PartTokens:
		launch = &ports.LaunchContext{Credentials: launch.Credentials}
	case earlier != nil && len(launch.Credentials) == 0:
		launch = new(*launch)
		launch.Credentials = earlier.Credentials
	}
	d.launches[effect.Handle] = launch
	d.journal.write(ports.Write{Effect: effect, Launch: launch})
}
