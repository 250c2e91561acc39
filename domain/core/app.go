package core

import (
	"cmp"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/internal/lifecycle"
	"bobbin/domain/internal/set"
)

// application is what one application has on this node.
type application struct {
	work
	state  domain.AppState
	id     domain.AppID
	tenant domain.Tenant // has a uid only while the application holds the lease
	since  time.Time     // when it was last left with only what is retained
	kept   bool          // the node may hold its directories, for debugging
	large  bool          // its logs are not retained, for their size
	over   bool          // the ResourceManager has said that it has finished
	// formerAccount means that it began under another mode, so its account is not that of its submitter's other work.
	formerAccount bool

	turnedAway int // how many of its containers in a row got no uid

	spec      *domain.AppSpec // never nil, and never changed
	services  domain.ServiceData
	entries   entries
	logs      domain.Aggregation
	logUpload logUpload
	surplus   surplus
	shunned   []string // the log directories that it cannot have logs in

	occupants set.Set[*container] // containers that have, or may get, something on the host
	done      set.Set[*container] // the others, until they are retired
	resources set.Set[*resource]  // of APPLICATION visibility, or staged
}

var appLife = lifecycle.Compile("application",
	from(domain.AppIdle).To(domain.AppQueued, onQueue),
	from(domain.AppQueued).To(domain.AppIdle, onWithdraw),
	from(domain.AppIdle, domain.AppQueued).To(domain.AppActive, onActivate),
	from(domain.AppActive).To(domain.AppFinishing, onFinish),
	from(domain.AppIdle, domain.AppQueued).To(domain.AppRetained, onFinish),
	from(domain.AppFinishing).To(domain.AppCleaning, onClean),
	from(domain.AppCleaning).To(domain.AppArchiving, onCleaned),
	from(domain.AppArchiving).To(domain.AppRetained, onArchived),
	from(domain.AppRetained).To(domain.AppUploading, onUpload),
	from(domain.AppUploading).To(domain.AppRetained, onUploaded),
	from(domain.AppRetained, domain.AppUploading).To(domain.AppIdle, onRevive),
	from(domain.AppRetained).To(domain.AppTrimming, onTrim),
	from(domain.AppTrimming).To(domain.AppRetained, onTrimmed),
	from(domain.AppRetained).To(domain.AppExpiring, onExpire),
	from(domain.AppExpiring).To(domain.AppRetained, onKeep),
	from(domain.AppExpiring).To(domain.AppGone, onExpired),
)

// plainApp is the spec of an application that has none.
var plainApp = &domain.AppSpec{}

func (a *application) key() domain.AppID       { return a.id }
func (a *application) subject() domain.Subject { return a.id.Subject() }

func (a *application) move(c *Core, cause trigger) { a.moveBecause(c, cause, "") }

func (a *application) moveBecause(c *Core, cause trigger, detail string) {
	if a.state == domain.AppQueued {
		c.pool.dequeue(a)
	}
	move(c, a, appLife, &a.state, cause, detail)
	a.reindex(c)
	if cause == onFinish || cause == onRevive {
		c.cancel(a, domain.OpAggregateLogs)
	}
	if a.state.Ended() {
		a.leaveServices(c)
	}
	switch a.state {
	case domain.AppIdle:
		a.large = false
	case domain.AppActive:
		wakeAll(c, a.occupants.Items())
	case domain.AppCleaning:
		a.kept = a.kept || c.config.DeleteDelay > 0
		a.surplus.WorkDirs = nil
	case domain.AppRetained:
		if cause != onTrimmed && cause != onUploaded && cause != onKeep {
			a.tenant.UID, a.formerAccount = 0, false
			a.since = c.now
		}
	case domain.AppGone:
		a.depart(c)
	}
}

// reindex derives the application's place in the queue and in heartbeats, and its holds on its lease, from its state.
func (a *application) reindex(c *Core) {
	// The ResourceManager takes a listed application for finished, and cancels its tokens once it is listed no more.
	if a.over && a.state.Ended() && a.logs.Status.Pending() {
		c.node.uploading.Add(a)
	} else {
		c.node.uploading.Remove(a)
	}
	if a.state == domain.AppQueued {
		c.pool.queue = append(c.pool.queue, a)
	}
	l := c.pool.byUID[a.tenant.UID]
	if l == nil {
		return
	}
	switch p := &c.pool; a.state {
	case domain.AppActive, domain.AppFinishing:
		p.hold(a, forApplication)
		p.hold(a, forLogs)
	case domain.AppCleaning:
		p.release(a, forApplication)
		p.hold(a, forFiles)
		p.hold(a, forLogs)
	case domain.AppArchiving:
		p.release(a, forFiles)
		p.hold(a, forLogs)
	default:
		p.release(a, forLogs)
	}
	c.wake(l)
}

func (a *application) act(c *Core) {
	a.thin(c)
	if !a.idle() {
		return
	}
	switch wanted := a.occupants.Len() > 0; a.state {
	case domain.AppIdle:
		if wanted && c.pool.enabled() {
			a.move(c, onQueue)
		} else if wanted {
			a.move(c, onActivate)
		}
	case domain.AppQueued:
		if wanted {
			c.serveQueue()
		} else {
			a.move(c, onWithdraw)
		}
	case domain.AppActive:
		c.startScales()
		if a.rolls(c) {
			c.sleep(a, c.config.Aggregation.RollEvery)
		}
	case domain.AppFinishing:
		if !wanted {
			a.dropResources(c)
		}
	case domain.AppCleaning:
		if a.kept {
			c.call(a, domain.HandOverApp{App: a.id, Tenant: a.tenant})
		} else {
			c.call(a, domain.RemoveApp{App: a.id, Tenant: a.tenant})
		}
	case domain.AppArchiving:
		c.call(a, domain.HandOverLogs{App: a.id, Tenant: a.tenant, Enough: c.config.LargeLogs})
	case domain.AppRetained:
		if a.logs.Status.Pending() {
			a.move(c, onUpload)
		} else if !a.logs.Untold {
			c.sleep(a, a.retainedFor(c))
		}
	case domain.AppUploading:
		a.aggregate(c)
	case domain.AppTrimming:
		c.call(a, domain.RemoveKeptApp{App: a.id})
	case domain.AppExpiring:
		c.call(a, a.logRemoval(c))
	case domain.AppGone:
		a.lapse(c)
	}
}

// retainedFor returns how much longer its kept directories stay or, if it has none, its logs.
// As in Hadoop, the delay for debugging adds to the logs' retention.
func (a *application) retainedFor(c *Core) time.Duration {
	whole := c.config.DeleteDelay
	if !a.kept && !a.large && (!a.logs.AllSaved() || c.config.Aggregation.KeepLocal) {
		whole += c.config.LogRetention
	}
	return whole - max(c.now.Sub(a.since), 0)
}

// dropResources moves on once no download can still write into the application's directories, and no upload reads them.
func (a *application) dropResources(c *Core) {
	for _, r := range slices.Clone(a.resources.Items()) {
		switch {
		case r.state == domain.ResourceReady && r.upload.Wanted: // it has yet to act
		case r.state == domain.ResourceReady && !r.entry.Staged(), r.isStranded(c):
			r.move(c, onRelease, "") // it goes with the application's directory
		case r.state == domain.ResourcePublishing:
			if r.timer == 0 && r.upload.Obstacle == "" {
				c.sleep(r, c.config.SharedCache.Wait)
			}
		default:
			r.discard(c, "its application has finished")
		}
	}
	if a.resources.Len() == 0 {
		a.move(c, onClean)
	}
}

// finish kills the application's containers, which starts its cleanup.
func (a *application) finish(c *Core, status domain.ExitStatus, why string) {
	if a.state.Ended() {
		return
	}
	a.move(c, onFinish)
	for _, ct := range slices.Clone(a.occupants.Items()) {
		if ct.state == domain.ContainerCleaning { // so that a removal which has been failing ends now
			ct.timer = 0
			c.wake(ct)
		}
		ct.kill(c, status, why)
	}
	wakeAll(c, a.done.Items())
}

func (a *application) answered(c *Core, done domain.Done) {
	switch done.Op {
	case domain.OpAggregateLogs:
		a.aggregated(c, done)
	case domain.OpThinApp: // what it has left goes with the rest
		if c.fillers.Thinning {
			a.madeRoom(c)
		}
	case domain.OpRemoveApp, domain.OpHandOverApp, domain.OpHandOverLogs, domain.OpRemoveKeptApp, domain.OpRemoveLogs:
		a.removed(c, done)
	default:
		unforeseen(done)
	}
}

func (a *application) removed(c *Core, done domain.Done) {
	switch {
	case done.FailedAs(domain.Unsaved):
		a.keepLogs(c, done.Why())
	case done.Err != nil && a.awaitsNoScrub(c):
		c.retry(a, lastRetry)
	case c.cleanedUp(a, done, a.tenant.UID):
		a.cleanedUp(c, done)
	}
}

// lastCleanupAttempt comes after some five minutes. The upload of the application's logs waits for it.
const lastCleanupAttempt = 14

// awaitsNoScrub reports whether its directories are worth more attempts, since other applications keep its uid from a scrub.
func (a *application) awaitsNoScrub(c *Core) bool {
	l := c.pool.byUID[a.tenant.UID]
	return a.state == domain.AppCleaning && a.failures+1 < lastCleanupAttempt && l != nil && l.runsApplication() && !c.node.Stopping
}

func (a *application) cleanedUp(c *Core, done domain.Done) {
	detail := done.Why()
	switch a.state {
	case domain.AppCleaning:
		a.moveBecause(c, onCleaned, detail)
		a.madeRoom(c)
	case domain.AppArchiving:
		if a.large = c.config.LargeLogs > 0 && (domain.HandOverLogs{}).ResultOf(done) >= c.config.LargeLogs; a.large {
			detail = "its logs are too large to retain"
		}
		a.moveBecause(c, onArchived, detail)
	case domain.AppTrimming:
		a.kept = false
		a.move(c, onTrimmed)
	case domain.AppExpiring:
		a.move(c, onExpired)
	}
}

func (a *application) timeUp(c *Core) {
	switch {
	case a.state == domain.AppActive && !a.busy():
		a.roll(c)
	case a.state != domain.AppRetained:
	case a.kept:
		a.move(c, onTrim)
	default:
		a.move(c, onExpire)
	}
}

func (a *application) record() domain.Record {
	if a.state == domain.AppGone && a.logs.Status == "" {
		return nil
	}
	record := domain.AppRecord{
		ID: a.id, State: a.state, Tenant: a.tenant, Since: a.since, Kept: a.kept, Large: a.large, Over: a.over, Services: a.services,
		FormerAccount: a.formerAccount,
	}
	record.Shunned = a.shunned
	if a.spec != plainApp {
		record.Spec = a.spec
	}
	if a.logs.Status != "" {
		record.Logs = new(a.logs)
	}
	return record
}

func appFrom(r domain.AppRecord) *application {
	a := &application{
		state: r.State, id: r.ID, tenant: r.Tenant, since: r.Since, kept: r.Kept, large: r.Large, over: r.Over, spec: cmp.Or(r.Spec, plainApp), services: r.Services,
		formerAccount: r.FormerAccount,
	}
	a.shunned = r.Shunned
	if r.Logs != nil {
		a.logs = *r.Logs
		a.logs.Chosen = slices.Clip(a.logs.Chosen) // the record is not this core's to append to
	}
	return a
}

func wakeAll[E entity](c *Core, entities []E) {
	for _, e := range entities {
		c.wake(e)
	}
}
