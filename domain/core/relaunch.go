package core

import (
	"slices"
	"time"

	"bobbin/domain"
)

// maxRetried bounds the times that are stored. A policy that allows more within its window has no limit.
const maxRetried = 1000

// grantsRetry reports whether there may be another run, and returns the earlier retries that still count.
func grantsRetry(p *domain.RetryPolicy, status domain.ExitStatus, course *domain.RunHistory, now time.Time) (recent []time.Time, ok bool) {
	if p == nil || status == domain.ExitTerminated || status == domain.ExitForcedKill || !p.All && !slices.Contains(p.Codes, status) {
		return nil, false
	}
	switch {
	case p.Most == -1:
		return nil, true
	case p.Window <= 0:
		return nil, course.Retries < int(p.Most)
	}
	recent = slices.DeleteFunc(slices.Clone(course.Retried), func(at time.Time) bool { return now.Sub(at) > p.Window })
	return append(recent[max(len(recent)-maxRetried, 0):], now), len(recent) < int(p.Most)
}

// runsAgain decides what follows an exit, and prepares it.
func (ct *container) runsAgain(c *Core, status domain.ExitStatus) bool {
	switch {
	case ct.outcome != nil || status == domain.ExitOverMemory:
		return false
	case ct.state != domain.ContainerRunning: // it was stopped for that, or that was settled when its command ended
		return true
	case status == 0 || ct.spec.Retry == nil && ct.course == nil:
		return false
	}
	course := ct.revise(c)
	if recent, ok := grantsRetry(ct.spec.Retry, status, course, c.now); ok {
		course.Retries, course.Retried = course.Retries+1, recent
		course.Pause = max(ct.spec.Retry.Pause, c.config.RetryPause)
		return true
	}
	return ct.fallBack(c)
}

// fallBack returns to the previous program, if the present one is still on trial.
func (ct *container) fallBack(c *Core) bool {
	previous := ct.previous()
	if previous != nil {
		c.ends.RolledBack++
		ct.plan(c, previous, false)
	}
	return previous != nil
}

// reset clears what the last run has left on the host, waits out the pause, and starts over.
func (ct *container) reset(c *Core) {
	switch {
	case !ct.idle() || ct.awaits(domain.OpSendSignal): // a late signal would hit its next run
	case !ct.Cleared:
		c.call(ct, domain.ResetContainer{Placement: ct.placement(), Links: project(ct.spec.Resources, func(r domain.ResourceRequest) string { return r.Link })})
	default:
		ct.turn(c)
		ct.run = run{}
		ct.touched = true
		ct.move(c, onRelaunch, "")
		ct.holdAnew(c)
	}
}

func (ct *container) wasReset(c *Core, done domain.Done) {
	switch {
	case ct.state != domain.ContainerResetting:
	case done.Err == nil:
		ct.Cleared = true
		if ct.course != nil && ct.course.Pause > 0 {
			c.sleep(ct, ct.course.Pause)
		}
	case ct.failures+1 < cleanupAttempts:
		c.retry(ct, lastRetry)
	default:
		ct.kill(c, domain.ExitLaunchFailed, "The container could not be prepared for its next run: "+done.Why())
	}
}

// turn puts the next program, if there is one, in the place of the present one.
func (ct *container) turn(c *Core) {
	course, spec := ct.revise(c), *ct.spec
	if next, previous := course.Next, course.Previous; next != nil {
		course.Previous = nil
		if previous != nil && previous.Launch != next.Launch {
			c.write(domain.DropLaunch{Handle: previous.Launch})
		}
		if course.Tentative {
			course.Previous = &domain.Program{Launch: ct.launch, Resources: spec.Resources, Retry: spec.Retry, Image: spec.Image}
		} else {
			c.dropLaunch(&ct.launch)
		}
		ct.launch = next.Launch
		spec.Resources, spec.Retry, spec.Image = next.Resources, next.Retry, next.Image
		course.Retries, course.Retried = 0, nil
		course.Adding = without(course.Adding, next.Resources)
	}
	course.Next, course.Tentative = nil, false
	course.Unlinked, course.Pause = 0, 0
	course.Relaunches++
	ct.spec, ct.dirs.Unseen = &spec, nil
	ct.releaseComing(c)
}

func (ct *container) hasRunBefore() bool { return ct.course != nil && ct.course.Relaunches > 0 }
