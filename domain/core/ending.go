package core

import (
	"fmt"
	"strings"
	"time"

	"bobbin/domain"
)

// What a command leaves running when it ends by itself, such as a tee, has lingerTime to finish.
// Then it is sent TERM, and has the grace period, up to lingerGrace.
const (
	lingerTime  = time.Second
	lingerGrace = 2 * time.Second
)

// watch waits for the exit of a container that may have processes, and hastens it if that is wanted.
func (ct *container) watch(c *Core) {
	if !ct.idle() {
		return
	}
	if !ct.awaits(domain.OpAwait) {
		ct.await(c, false)
	}
	switch {
	case ct.state == domain.ContainerRunning:
		for _, signal := range ct.Deferred {
			ct.signal(c, signal)
		}
		ct.Deferred = nil
		c.startMonitor()
		ct.adjust(c)
	case ct.state == domain.ContainerKilling:
		ct.send(c, domain.SignalKill)
		c.retry(ct, lastRetry)
	case ct.state == domain.ContainerLingering && !ct.Terminated:
		c.sleep(ct, lingerTime)
	default:
		ct.send(c, domain.SignalTerminate)
		c.sleep(ct, hostPatience+ct.grace(c)) // in case the signal hangs
	}
}

func (ct *container) await(c *Core, leftovers bool) {
	c.call(ct, domain.Await{Placement: ct.placement(), Leftovers: leftovers})
}

func (ct *container) grace(c *Core) time.Duration {
	if ct.state == domain.ContainerLingering {
		return min(c.config.KillGrace, lingerGrace)
	}
	return c.config.KillGrace
}

// signalled starts the grace period only now, since a slow store or host may have held the TERM up.
func (ct *container) signalled(c *Core) {
	if ending := ct.state == domain.ContainerLingering || ct.state == domain.ContainerStopping; ending && ct.Terminated && !ct.awaits(domain.OpSendSignal) && ct.timer != 0 {
		c.sleep(ct, ct.grace(c))
	}
}

func (ct *container) losePatience(c *Core) {
	if ct.state == domain.ContainerLingering && !ct.Terminated {
		ct.Terminated = true
	} else {
		ct.move(c, onForce, "")
	}
}

// kill ends a container for the node's own reason, unless it has ended or is being killed.
func (ct *container) kill(c *Core, status domain.ExitStatus, why string) {
	switch {
	case ct.state == domain.ContainerLocalizing && ct.touched:
		ct.move(c, onFail, ct.conclude(c, status, why))
		c.releaseResources(ct)
	case ct.state <= domain.ContainerLocalizing || ct.state == domain.ContainerResetting:
		ct.move(c, onAbort, ct.conclude(c, status, why))
	case ct.state == domain.ContainerLaunching || ct.state == domain.ContainerRunning:
		ct.move(c, onStop, ct.conclude(c, status, why))
	case ct.outcome == nil: // it was being stopped in order to run again
		ct.conclude(c, status, why)
		c.touch(ct)
	}
}

func (ct *container) force(c *Core) {
	ct.forceFor(c, "Container killed by a FORCEFUL_SHUTDOWN signal.")
}

// forceFor kills without a grace period.
func (ct *container) forceFor(c *Core, why string) {
	if ct.state >= domain.ContainerRunning && ct.state < domain.ContainerKilling {
		ct.move(c, onForce, ct.conclude(c, domain.ExitForcedKill, why))
	} else {
		ct.kill(c, domain.ExitForcedKill, why)
	}
}

// maxDeferred bounds what a caller can pile up behind a launch that hangs.
const maxDeferred = 4

// signal does nothing to a container that has no process yet, as in Hadoop.
func (ct *container) signal(c *Core, signal domain.Signal) {
	switch {
	case ct.state == domain.ContainerRunning:
		ct.send(c, signal)
	case ct.state == domain.ContainerLaunching && len(ct.Deferred) < maxDeferred: // its command may already be seen to run
		ct.Deferred = append(ct.Deferred, signal)
	}
}

func (ct *container) send(c *Core, signal domain.Signal) {
	ct.Terminated = ct.Terminated || signal == domain.SignalTerminate
	c.call(ct, domain.SendSignal{Placement: ct.placement(), Signal: signal})
}

func (ct *container) exited(c *Core, done domain.Done) {
	exit := domain.Await{}.ResultOf(done)
	outcome := outcomeOf(exit)
	switch {
	case done.Err != nil:
		if ct.idle() {
			c.retry(ct, lastRetry)
		}
	case exit.Leftovers:
		if ct.state == domain.ContainerRunning {
			ct.outlive(c, outcome)
		}
		ct.await(c, true)
	case ct.runsAgain(c, outcome.Status):
		ct.move(c, onReset, fmt.Sprintf("after status %d", outcome.Status))
	default:
		ct.move(c, onExit, ct.concludeExit(c, outcome))
	}
}

// concludeExit is settle for a command's last exit, which may know better than the outcome that stands.
func (ct *container) concludeExit(c *Core, outcome domain.Outcome) string {
	status := outcome.Status
	own := status >= 0 && status != domain.ExitTerminated && status != domain.ExitForcedKill && status != domain.ExitLost
	switch earlier := ct.outcome; {
	case earlier == nil:
	case earlier.Status == status && status != domain.ExitForcedKill: // its leftovers may have added to its error output
		ct.outcome = nil
	case earlier.Status == domain.ExitKilledByMaster && own: // as in Hadoop, the application learns how its command took the stop
		ct.outcome, outcome.Diagnostics = nil, strings.TrimSpace(earlier.Diagnostics+"\n"+outcome.Diagnostics)
	}
	return ct.settle(c, outcome)
}

// outlive settles how the run has ended, so that a stop which comes while its leftovers finish changes nothing.
func (ct *container) outlive(c *Core, outcome domain.Outcome) {
	detail := "to run again"
	if !ct.runsAgain(c, outcome.Status) {
		detail = ct.settle(c, outcome)
	}
	if ct.Terminated { // a shell in front dies of TERM at once, and its children are owed the whole grace period
		ct.move(c, onStop, detail)
	} else {
		ct.move(c, onLinger, detail)
	}
}
