// Package driver connects the core to the ports: it turns effects into jobs, and
// their results into events. It is the same in production and in the simulator,
// so it has no goroutine, channel or clock; a [ports.Scheduler] lends it those.
package driver

import (
	"context"
	"fmt"
	"maps"

	"bobbin/domain"
	"bobbin/domain/core"
	"bobbin/domain/images"
	"bobbin/ports"
)

// Ports is the world of one node.
type Ports struct {
	ports.Parties
	Store     ports.Store
	Observers []ports.Observer
	// Checkpointer and Witness may be nil.
	Checkpointer ports.Checkpointer
	Witness      ports.Witness
	// StoreFailed, unless nil, hears of each failed commit. The driver tries again until one succeeds.
	StoreFailed func(error)
	// Workers bounds how many jobs of a lane run at once. A lane that is not listed has no bound.
	Workers map[ports.Lane]int
}

// Driver runs one core. All its methods must be called on one thread, the scheduler's.
type Driver struct {
	core      *core.Core
	ports     Ports
	scheduler ports.Scheduler
	halted    func(error)
	images    images.Rules

	journal    journal
	stall      stall
	lanes      [ports.Lanes]*lane // nil for those without a bound
	registries map[string]*lane
	launches   map[domain.LaunchHandle]*ports.LaunchContext
	transfers  map[callKey]*job
	callers    map[domain.CallID]func(domain.Reply)
	lastCall   domain.CallID
}

// Start loads the stored state and runs the node until it calls halted, with nil after a clean stop.
func Start(config domain.Config, world Ports, scheduler ports.Scheduler, halted func(error)) *Driver {
	d := &Driver{
		core: core.New(config), ports: world, scheduler: scheduler, halted: halted, images: config.Images,
		launches:   map[domain.LaunchHandle]*ports.LaunchContext{},
		lanes:      newLanes(world.Workers),
		registries: map[string]*lane{},
		transfers:  map[callKey]*job{},
		callers:    map[domain.CallID]func(domain.Reply){},
	}
	scheduler.Schedule(ports.Job{Lane: ports.LaneStore, Work: ports.Steps(d.load)})
	return d
}

func (d *Driver) load(ctx context.Context) func() {
	stored, err := d.ports.Store.Load(ctx)
	if err != nil {
		return func() { d.halted(fmt.Errorf("load the node's state: %w", err)) }
	}
	survey, err := d.ports.Host.Survey(ctx)
	if err != nil {
		return func() { d.halted(fmt.Errorf("survey the host: %w", err)) }
	}
	return func() {
		maps.Copy(d.launches, stored.Launches)
		d.showStored(stored.Records)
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

// ServiceData returns what a launch has brought for auxiliary services or, once that has been dropped, what its application keeps.
func (d *Driver) ServiceData(app domain.AppID, handle domain.LaunchHandle) (map[string][]byte, error) {
	if launch := d.launches[handle]; launch != nil {
		return launch.Services, nil
	}
	application, err := d.Application(app)
	return application.Services, err
}

// Enrolled is [ports.Applications.Enrolled].
func (d *Driver) Enrolled(app domain.AppID, service, key string) (value string, found bool, err error) {
	value, found, refusal := d.core.Enrolled(app, service, key)
	if refusal != nil {
		return "", false, refusal
	}
	return value, found, nil
}

// RequestStop begins a clean stop.
func (d *Driver) RequestStop() {
	d.stall.stopping = true
	d.step(domain.StopRequested{}, nil)
}

// Request takes an application's request, whose id is from [Driver.Expect]. Only a start or a revision has a launch context.
func (d *Driver) Request(request domain.Event, launch *ports.LaunchContext) {
	if runtime, image := d.runtimeOf(launch); runtime != "" || image != nil {
		switch r := request.(type) {
		case domain.StartCalled:
			r.Spec.Runtime, r.Spec.Image = runtime, image
			request = r
		case domain.ReviseCalled:
			r.Revision.Runtime, r.Revision.Image = runtime, image
			request = r
		}
	}
	if _, starts := request.(domain.StartCalled); starts && d.ports.Witness != nil {
		d.ports.Witness.Offered(launch)
	}
	d.step(request, launch)
}

// runtimeOf tells the core as much of a launch's environment as it decides by.
func (d *Driver) runtimeOf(launch *ports.LaunchContext) (lacking string, _ *domain.ImageRequest) {
	if launch == nil || !d.images.AllowsAny() {
		return launch.Runtime(), nil
	}
	return "", domain.ImageFor(&d.images, launch.Env)
}

// Expect returns the id for a request whose answer is to go to reply.
func (d *Driver) Expect(reply func(domain.Reply)) domain.CallID {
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
			d.scheduler.Deliver(e.After, alarm{errand{d}}, effect)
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
