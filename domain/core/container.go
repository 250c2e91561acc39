package core

import (
	"time"

	"bobbin/domain"
	"bobbin/domain/internal/lifecycle"
	"bobbin/domain/tags"
)

// container is a container, from its start until it is retired.
type container struct {
	work
	containerFacts
	run
	state   domain.ContainerState
	spec    *domain.ContainerSpec
	app     *application        // nil if the application was gone at a restart
	launch  domain.LaunchHandle // zero once no longer needed
	outcome *domain.Outcome     // the first one stands, but see concludeExit
	since   time.Time           // when it joined or left the queue, or was demoted
	dirs    domain.ContainerDirs
	course  *domain.RunHistory // nil for most
	claim   *gpuClaim          // likewise

	resources []*resource // in the order of spec.Resources
	coming    []*resource // the first of those that it awaits while it runs
	pulled    []*resource // the manifest of its image, and then the parts
	touched   bool        // an earlier launch may have left directories
}

type containerFacts struct {
	Missing      int       // how many distinct ones are not ready
	Began        time.Time // to localize
	Localization domain.Localization
	Deferred     []domain.Signal // asked for in mid-launch
	Linking      int             `json:",omitempty"` // how many links are in flight
	Delivered    bool            // the ResourceManager has its completion
	Acknowledged bool            // and so has its application
	// Remains is where its exit status still lies, which a stalled store has made the host keep.
	Remains *domain.Placement `json:",omitempty"`
}

// run is what a container begins afresh each time that it runs.
type run struct {
	tag        tags.Tag
	CPU        processorTime `json:",omitzero"`
	Refetches  int           // how often its downloads have begun again
	Terminated bool          `json:",omitempty"` // it has been sent TERM, or is about to be
	Unsized    bool          `json:",omitempty"` // its limits may not be those of its spec
	Cleared    bool          `json:",omitempty"` // the host is ready for its next run
}

var containerLife = lifecycle.Compile("container",
	from(domain.ContainerNew).To(domain.ContainerWaiting, onAccept),
	from(domain.ContainerNew).To(domain.ContainerQueued, onQueue),
	from(domain.ContainerQueued).To(domain.ContainerWaiting, onDequeue),
	from(domain.ContainerWaiting).To(domain.ContainerLocalizing, onAdmit),
	from(domain.ContainerNew, domain.ContainerQueued, domain.ContainerWaiting, domain.ContainerLocalizing).To(domain.ContainerDone, onAbort),
	from(domain.ContainerLocalizing).To(domain.ContainerLaunching, onLaunch),
	from(domain.ContainerLaunching).To(domain.ContainerRunning, onLaunched),
	from(domain.ContainerCancelling).To(domain.ContainerStopping, onLaunched),
	from(domain.ContainerLaunching).To(domain.ContainerLocalizing, onRefuse),
	from(domain.ContainerLocalizing, domain.ContainerLaunching).To(domain.ContainerKilling, onFail),
	from(domain.ContainerLaunching).To(domain.ContainerCancelling, onStop),
	from(domain.ContainerRunning).To(domain.ContainerStopping, onStop),
	from(domain.ContainerRunning).To(domain.ContainerLingering, onLinger),
	from(domain.ContainerRunning, domain.ContainerLingering, domain.ContainerStopping).To(domain.ContainerKilling, onForce),
	from(domain.ContainerRunning, domain.ContainerLingering, domain.ContainerStopping, domain.ContainerKilling).To(domain.ContainerCleaning, onExit),
	from(domain.ContainerRunning, domain.ContainerLingering, domain.ContainerStopping, domain.ContainerKilling).To(domain.ContainerResetting, onReset),
	from(domain.ContainerResetting).To(domain.ContainerLocalizing, onRelaunch),
	from(domain.ContainerResetting).To(domain.ContainerCleaning, onAbort),
	from(domain.ContainerCleaning).To(domain.ContainerDone, onCleaned),
	from(domain.ContainerDone).To(domain.ContainerRetired, onRetire),
	from(domain.ContainerRetired).To(domain.ContainerGone, onExpire),
)

func (ct *container) subject() domain.Subject { return ct.spec.ID.Subject() }

func (ct *container) placement() domain.Placement {
	return domain.Placement{Container: ct.spec.ID, Tenant: ct.app.tenant}
}

func (ct *container) move(c *Core, cause trigger, detail string) {
	wasComplete := ct.state.Complete()
	move(c, ct, containerLife, &ct.state, cause, detail)
	ct.reindex(c)
	if ct.state == domain.ContainerCancelling {
		c.cancel(ct, domain.OpLaunch)
	}
	if ct.state.Complete() && !wasComplete {
		c.node.owe(ct)
		countEnd(&c.ends, ct.outcome.Status)
		ct.app.chooseLogs(c, ct)
	}
}

// reindex keeps the sets that list containers by state in step with this one's.
func (ct *container) reindex(c *Core) {
	c.node.listed = nil
	if ct.state.Complete() {
		c.node.live.Remove(ct)
	} else {
		c.node.live.Add(ct)
	}
	if contenders := &c.node.contenders; ct.state == domain.ContainerQueued || ct.spec.Opportunistic && !ct.state.Complete() {
		contenders.Add(ct)
	} else {
		contenders.Remove(ct)
	}
	c.node.reshuffled = c.node.contenders.Len() > 0
	if ct.claim != nil {
		ct.fileClaim(c)
	}
	switch {
	case ct.app == nil:
	case ct.state < domain.ContainerDone:
		ct.app.occupants.Add(ct)
		c.wake(ct.app)
	case ct.state == domain.ContainerDone:
		ct.app.occupants.Remove(ct)
		ct.app.done.Add(ct)
		c.wake(ct.app)
	default:
		ct.app.done.Remove(ct)
	}
}

func (ct *container) act(c *Core) {
	ct.releaseUnneeded(c)
	switch ct.state {
	case domain.ContainerWaiting:
		if ct.app.state == domain.AppActive {
			ct.move(c, onAdmit, "")
		} else if ct.idle() {
			c.sleep(ct, ct.app.patience(c.config.PoolWait, ct.id()))
		}
	case domain.ContainerLocalizing:
		ct.localize(c)
	case domain.ContainerLaunching:
		if ct.idle() {
			local, logs := ct.chooseDirs(c)
			c.call(ct, domain.Launch{
				Placement: ct.placement(), Handle: ct.launch, Links: ct.links(), LocalDirs: local, LogDirs: logs, Localization: ct.Localization,
				Capacity: ct.spec.Capacity, Opportunistic: ct.spec.Opportunistic, Again: ct.hasRunBefore(), Tag: ct.tag,
				Image: ct.imageEntries(),
				GPUs:  ct.gpus(),
			})
		}
	case domain.ContainerCancelling:
		if ct.idle() {
			ct.move(c, onLaunched, "")
		}
	case domain.ContainerRunning:
		ct.gather(c)
		ct.watch(c)
	case domain.ContainerLingering, domain.ContainerStopping, domain.ContainerKilling:
		ct.watch(c)
	case domain.ContainerResetting:
		ct.reset(c)
	case domain.ContainerCleaning:
		if ct.idle() {
			c.call(ct, domain.RemoveContainer{Placement: ct.placement(), KeepWorkDir: ct.keepsWorkDir(c)})
		}
	case domain.ContainerDone:
		if ct.Remains != nil {
			ct.removeRemains(c)
		} else if ct.Delivered && (ct.Acknowledged || ct.app == nil || ct.app.state.Ended()) {
			ct.retire(c)
		}
	}
}

// removeRemains comes before retirement, or a restart could take them for a container that the node has never known.
func (ct *container) removeRemains(c *Core) {
	if ct.idle() && !c.isStalled() {
		c.call(ct, domain.RemoveContainer{Placement: *ct.Remains, KeepWorkDir: true})
	}
}

// releaseUnneeded keeps the launch context for as long as the container could be told to run again.
func (ct *container) releaseUnneeded(c *Core) {
	if ct.state >= domain.ContainerRunning && ct.outcome != nil && ct.launch != 0 {
		c.dropLaunch(&ct.launch)
		ct.endCourse(c)
		if len(ct.spec.Resources) > 0 { // a job may list hundreds, and each record would repeat them
			ct.spec = new(*ct.spec)
			ct.spec.Resources = nil
		}
		c.touch(ct)
	}
	if ct.state.Complete() {
		c.releaseResources(ct)
	}
}

func (ct *container) links() []domain.Link {
	links := make([]domain.Link, len(ct.resources))
	for i, r := range ct.resources {
		links[i] = domain.Link{Name: ct.spec.Resources[i].Link, Target: r.entry}
	}
	return links
}

func (ct *container) answered(c *Core, done domain.Done) {
	switch done.Op {
	case domain.OpLookUpGroups:
		ct.groupsFound(c, done)
	case domain.OpLaunch:
		ct.launched(c, done)
	case domain.OpAwait:
		ct.exited(c, done)
	case domain.OpSendSignal:
		ct.signalled(c)
	case domain.OpResize:
		ct.resized(c, done)
	case domain.OpLinkResources:
		ct.linked(c, done)
	case domain.OpRemoveContainer:
		ct.removed(c, done)
	case domain.OpResetContainer:
		ct.wasReset(c, done)
	default:
		unforeseen(done)
	}
}

func (ct *container) launched(c *Core, done domain.Done) {
	switch {
	case done.FailedAs(domain.Missing):
		ct.refused(c, done.Err.Resources)
	case ct.state != domain.ContainerLaunching:
	case done.Err == nil:
		ct.move(c, onLaunched, "")
	case done.FailedAs(domain.Shortage):
		c.gpus.doubt(ct.gpus())
		ct.failLaunch(c, domain.ExitAborted, done.Why())
	default:
		ct.failLaunch(c, domain.ExitLaunchFailed, done.Why())
	}
}

func (ct *container) removed(c *Core, done domain.Done) {
	switch {
	case ct.state == domain.ContainerDone && done.Err != nil:
		c.retry(ct, lastRetry)
	case ct.state == domain.ContainerDone:
		ct.Remains = nil
	case done.FailedAs(domain.Unsaved):
		ct.Remains = new(ct.placement())
		ct.cleaned(c, "")
	case done.Err != nil && !ct.app.state.Ended(): // no scrub is in sight, and its files may be what fills a disk
		c.retry(ct, lastRetry)
	case c.cleanedUp(ct, done, ct.app.tenant.UID):
		ct.cleaned(c, done.Why())
	}
}

func (ct *container) cleaned(c *Core, detail string) {
	ct.move(c, onCleaned, detail)
	ct.app.noteRemoval(c, ct)
	ct.madeRoom(c)
}

// failLaunch kills, since the launch may have got as far as a process.
func (ct *container) failLaunch(c *Core, status domain.ExitStatus, err string) {
	c.suspectHost()
	c.suspectDisks()
	if _, fit := c.judgeAllDisks(); !fit { // as in Hadoop
		status = domain.ExitDisksFailed
	}
	if why := "The launch failed: " + err; ct.fallBack(c) {
		ct.move(c, onFail, why)
	} else {
		ct.move(c, onFail, ct.conclude(c, status, why))
	}
}

func (ct *container) timeUp(c *Core) {
	switch ct.state {
	case domain.ContainerQueued:
		ct.dequeue(c)
	case domain.ContainerWaiting:
		c.ends.Unleased++
		ct.app.turnedAway++
		ct.kill(c, domain.ExitAborted, c.pool.exhaustion(c.config.PoolWait))
	case domain.ContainerLocalizing:
		ct.timeUpForGPUs(c)
	case domain.ContainerLingering, domain.ContainerStopping:
		ct.losePatience(c)
	}
}

func (ct *container) status() domain.ContainerStatus {
	s := ct.spec
	status := domain.ContainerStatus{
		ID: s.ID, Phase: ct.phase(), Outcome: domain.Outcome{Status: domain.ExitInvalid},
		Capacity: s.Capacity, Priority: s.Priority, Created: s.Created, Version: s.Version,
		Opportunistic: s.Opportunistic, NodeLabel: s.NodeLabel, AllocationID: s.AllocationID, Tags: s.Tags,
	}
	if ct.state.Complete() {
		status.Outcome = *ct.outcome
	}
	return status
}

func (ct *container) phase() domain.Phase {
	switch {
	case ct.state.Complete():
		return domain.PhaseComplete
	case ct.state >= domain.ContainerLaunching || ct.touched:
		return domain.PhaseRunning
	case ct.state == domain.ContainerQueued:
		return domain.PhaseQueued
	default:
		return domain.PhasePreparing
	}
}

func (ct *container) record() domain.Record {
	if ct.state == domain.ContainerRetired {
		return nil // its tombstone has the record now
	}
	record := domain.ContainerRecord{
		State: ct.state, Spec: ct.spec, Launch: ct.launch, Outcome: ct.outcome, Touched: ct.touched,
		Since: ct.since, Dirs: ct.dirs, Course: ct.course, GPUs: ct.gpus(),
	}
	if ct.state >= domain.ContainerLaunching {
		record.Resources, record.Tag = project(ct.resources, (*resource).id), ct.tag
		record.Pulled = project(ct.pulled, (*resource).id)
	}
	return record
}

func containerFrom(r domain.ContainerRecord) *container {
	return &container{
		state: r.State, spec: r.Spec, launch: r.Launch, outcome: r.Outcome, touched: r.Touched, run: run{tag: r.Tag}, since: r.Since, dirs: r.Dirs, course: r.Course,
		claim: claimFrom(r.GPUs),
	}
}
