package core

import (
	"slices"
	"time"

	"bobbin/domain"
)

// Core is the state of one node. It is not safe for concurrent use.
type Core struct {
	config domain.Config

	node       node
	apps       map[domain.AppID]*application
	departed   map[domain.AppID]*application // gone, but for the verdict on their logs
	containers map[domain.Subject]*container
	retired    map[domain.Subject]*tombstone
	pool       allocator
	gpus       gpuAllocator
	caches     caches
	disks      []*disk  // by their numbers
	probes     []*probe // likewise
	health     health
	tagging    tagging
	monitor    monitor
	fillers    fillers
	counts     domain.CacheCounts
	ends       domain.EndCounts

	localDirs, logDirs rotation
	lastHandle         domain.LaunchHandle
	lastTimer          uint64

	// These last for one step.
	now     time.Time
	woken   []entity
	dirty   []entity
	effects []domain.Effect // transitions and writes
	actions []domain.Effect // what must wait for the writes
}

// New returns a core that waits for [domain.Started].
func New(config domain.Config) *Core {
	return &Core{
		config:     config,
		node:       node{capacity: config.Capacity, labels: labelling{Labels: config.Labels}},
		probes:     newProbes(&config),
		apps:       map[domain.AppID]*application{},
		departed:   map[domain.AppID]*application{},
		containers: map[domain.Subject]*container{},
		retired:    map[domain.Subject]*tombstone{},
		pool:       newAllocator(config.Pool),
		gpus:       newGPUAllocator(config.GPUs),
		caches:     newCaches(),
		disks:      newDisks(&config),
		localDirs:  rotation{dirs: config.LocalDirs},
		logDirs:    rotation{dirs: config.LogDirs},
	}
}

// Step applies one event. The slice that it returns is valid until the next call.
func (c *Core) Step(now time.Time, event domain.Event) []domain.Effect {
	c.now = now
	// Or else the largest step's effects would stay alive, and each would hold a page of the heap.
	clear(c.effects)
	clear(c.actions)
	c.effects, c.actions = c.effects[:0], c.actions[:0]
	if c.node.state == domain.NodeHalted {
		c.refuseIfCall(event)
	} else {
		c.apply(event)
		c.settle()
	}
	if len(c.effects) == 0 {
		return c.actions
	}
	c.effects = append(c.effects, c.actions...)
	return c.effects
}

func (c *Core) apply(event domain.Event) {
	switch e := event.(type) {
	case domain.Started:
		c.recover(e)
	case domain.StopRequested:
		c.beginStop()
	case domain.StoreStalled:
		c.health.storeFault = e.Err
		c.wake(&c.health)
		if c.isStalled() {
			c.evict()
		} else {
			wakeAll(c, inOrder(c.containers)) // some may have remains
		}
	case domain.StartCalled:
		c.do(domain.Reply{Call: e.Call, Refusal: c.start(e.Caller, new(e.Spec))})
	case domain.StopCalled:
		c.do(domain.Reply{Call: e.Call, Refusal: c.stop(e.Caller, e.Container)})
	case domain.SignalCalled:
		c.do(domain.Reply{Call: e.Call, Refusal: c.signal(e.Caller, e.Container, e.Signal)})
	case domain.StatusCalled:
		c.do(c.status(e))
	case domain.UpdateCalled:
		c.do(domain.Reply{Call: e.Call, Refusal: c.update(e.Caller, e.Update)})
	case domain.ReviseCalled:
		c.do(domain.Reply{Call: e.Call, Refusal: c.revise(e.Caller, &e.Revision)})
	case domain.EnrolCalled:
		c.do(domain.Reply{Call: e.Call, Refusal: c.enrolEntry(e.Entry)})
	case domain.TimerFired:
		c.timerFired(e.Timer)
	case domain.Done:
		c.done(e)
	}
}

// do queues an effect that must wait until this step's writes are durable.
func (c *Core) do(action domain.Effect) { c.actions = append(c.actions, action) }

// write queues an effect that the actions must wait for.
func (c *Core) write(write domain.Effect) { c.effects = append(c.effects, write) }

// rotation spreads work over disks.
type rotation struct {
	dirs  []string
	first int
}

// next returns all the directories, starting with a different one each time.
func (r *rotation) next() []string {
	dirs := slices.Concat(r.dirs[r.first:], r.dirs[:r.first])
	r.first = (r.first + 1) % len(r.dirs)
	return dirs
}
