package core

import (
	"cmp"
	"fmt"
	"slices"

	"bobbin/domain"
)

// logUpload is what is in flight of an application's aggregation.
type logUpload struct {
	// Rolling means that the upload is not the last, and Covers how many of the chosen containers it takes.
	Rolling bool `json:",omitempty"`
	Covers  int  `json:",omitempty"`
	// Informed means that it began after the ResourceManager had had the chance to send fresh tokens.
	Informed bool `json:",omitempty"`
	// Telling means that the heartbeat in flight has the latest status.
	Telling bool `json:",omitempty"`
}

func (a *application) policy(c *Core) domain.LogPolicy {
	return a.spec.Logs.Policy.Or(c.config.Aggregation.Policy)
}

func (a *application) rolls(c *Core) bool {
	return a.logs.Status.Pending() && c.config.Aggregation.RollEvery > 0 && a.spec.Logs.Rolled.Include != ""
}

// expectLogs keeps the credentials that came with this step's start, unless it has some.
func (a *application) expectLogs(c *Core) {
	if !c.config.Aggregation.Enabled || a.logs.Credentials != 0 {
		return
	}
	a.logs.Credentials = c.keepLaunch(domain.PartTokens)
	if a.logs.Status == "" {
		a.logs.Status = domain.LogsRunning
	} else if !a.logs.Status.Pending() {
		a.tell(c, domain.LogsRunning, "") // the verdict that it has is no longer the last
	}
	c.touch(a)
}

// chooseLogs applies the policy to a container that has just ended.
func (a *application) chooseLogs(c *Core, ct *container) {
	if !a.logs.Status.Pending() {
		return
	}
	if policy := a.policy(c); (policy.Class != domain.EveryContainer || a.rolls(c)) && policy.Wants(ct.spec, ct.outcome.Status) {
		a.logs.Chosen = append(a.logs.Chosen, ct.id())
		c.touch(a)
	}
}

// registrationPatience is how many registrations may fail before uploads go by the version that the node has stored.
const registrationPatience = 60

// knowsReaders reports whether uploads may begin. Where their readers look depends on
// the release of Hadoop, and the cluster may have been upgraded while the node was down.
func (n *node) knowsReaders() bool {
	return n.Admitted || n.Stopping || n.stored.ManagerVersion != "" && n.failures >= registrationPatience
}

// wakeUploads is for a change that may have made [node.knowsReaders] true.
func (c *Core) wakeUploads() {
	for _, a := range inOrder(c.apps) {
		if a.state == domain.AppUploading {
			c.wake(a)
		}
	}
}

// roll uploads what can go while the application runs.
func (a *application) roll(c *Core) {
	if !c.node.knowsReaders() {
		return
	}
	upload, policy := a.upload(c), a.policy(c)
	for _, ct := range a.occupants.Items() {
		if !ct.state.Complete() && policy.Wants(ct.spec, 0) {
			upload.Running = append(upload.Running, ct.id())
		}
	}
	a.logUpload.Rolling, a.logUpload.Covers = true, len(upload.Ended)
	c.call(a, upload)
}

// aggregate makes one attempt at the last upload. The logs are the node's by now, so it holds no uid.
func (a *application) aggregate(c *Core) {
	if !c.node.knowsReaders() {
		return
	}
	if a.logs.Stamp.IsZero() {
		a.logs.Stamp = c.now
		c.touch(a)
	}
	upload := a.upload(c)
	upload.Stamp, upload.Everything = a.logs.Stamp, a.policy(c).Class == domain.EveryContainer
	a.logUpload.Rolling, a.logUpload.Informed = false, c.node.ResponseID != 0
	c.call(a, upload)
}

func (a *application) upload(c *Core) domain.AggregateLogs {
	return domain.AggregateLogs{
		App: a.id, Tenant: a.tenant, Spec: a.spec, Credentials: a.logs.Credentials, Ended: slices.Clip(a.logs.Chosen),
		Shunned: a.shunned, ManagerVersion: c.node.stored.ManagerVersion,
	}
}

func (a *application) aggregated(c *Core, done domain.Done) {
	saved := domain.AggregateLogs{}.ResultOf(done)
	if !a.logUpload.Rolling {
		saved.Missed = cmp.Or(saved.Missed, a.logs.Lost)
	}
	switch {
	case a.logUpload.Rolling:
		a.rolled(c, done, saved)
	case a.state != domain.AppUploading: // it has come back to life, and its next last upload replaces this one
	case done.Err == nil && saved.Missed == "":
		a.logs.Partial = saved.Unwanted > 0
		a.logs.Receipt = saved.Receipt
		a.conclude(c, domain.LogsSucceeded, describeSaved(saved))
	case done.Err == nil && saved.Passing && c.now.Sub(a.since) < c.config.LogRetention:
		a.tell(c, domain.LogsFailing, "The logs are kept, and the upload will be tried again. "+describeSaved(saved))
		a.awaitMissedLogs(c)
	case done.Err == nil:
		a.conclude(c, domain.LogsFailed, describeSaved(saved))
	case done.FailedAs(domain.Hopeless) && a.logUpload.Informed, c.now.Sub(a.since) >= c.config.LogRetention:
		a.conclude(c, domain.LogsFailed, "No logs were saved: "+done.Why())
	default:
		a.tell(c, domain.LogsFailing, "The logs are kept, and the upload will be tried again: "+done.Why())
		c.retry(a, lastRetry)
	}
}

// awaitMissedLogs pauses for longer than after a failure, since each attempt sends all the other logs again.
func (a *application) awaitMissedLogs(c *Core) {
	const headStart = 4
	left := c.config.LogRetention - max(c.now.Sub(a.since), 0)
	c.sleep(a, backoff(a.failures+headStart, left))
	a.failures++
}

func (a *application) rolled(c *Core, done domain.Done, saved domain.SavedLogs) {
	switch {
	case done.Err == nil && saved.Missed == "":
		a.logs.Chosen = slices.Clone(a.logs.Chosen[a.logUpload.Covers:])
		a.tell(c, domain.LogsRunning, describeSaved(saved))
		c.touch(a)
	case done.Err == nil:
		a.tell(c, domain.LogsFailing, describeSaved(saved))
	case a.state == domain.AppActive: // and so it was not cancelled
		a.tell(c, domain.LogsFailing, "The logs are kept for the next upload: "+done.Why())
	}
}

func describeSaved(s domain.SavedLogs) string {
	text := "There was no log to save."
	if s.Path != "" {
		text = fmt.Sprintf("Saved %d files of %d bytes in %s.", s.Files, s.Bytes, s.Path)
	}
	if s.Missed != "" {
		text += " Missed: " + s.Missed
	}
	return text
}

func (a *application) conclude(c *Core, verdict domain.LogStatus, message string) {
	a.tell(c, verdict, message)
	c.dropLaunch(&a.logs.Credentials)
	c.node.News = true
	a.moveBecause(c, onUploaded, a.logs.Message)
}

// tell changes the status, for the next heartbeat to carry.
func (a *application) tell(c *Core, status domain.LogStatus, message string) {
	message = shorten(message, c.config.MaxDiagnostics)
	if status == a.logs.Status && message == a.logs.Message {
		return
	}
	a.logs.Status, a.logs.Message = status, message
	a.logs.Untold, a.logs.Ignored = true, false
	a.logUpload.Telling = false
	c.node.unreportedLogs.Add(a)
	c.touch(a)
}

// noteOver is for the ResourceManager's word that the application has finished, which it may have done here already.
func (a *application) noteOver(c *Core) {
	if a.over || !a.logs.Status.Pending() {
		return
	}
	a.over = true
	c.touch(a)
	if a.state.Ended() {
		c.node.uploading.Add(a)
	}
}

// disclaimLogs is for logs that were found without a record, and so without a submitter or tokens to save them with.
func (a *application) disclaimLogs(c *Core) {
	if c.config.Aggregation.Enabled {
		a.tell(c, domain.LogsFailed, fmt.Sprintf("The node has found logs of which it has no record. It cannot save them, and keeps them for %s.", c.config.LogRetention))
	}
}

// forgoLogs is for a node that has restarted with aggregation off.
func (a *application) forgoLogs(c *Core) {
	c.dropLaunch(&a.logs.Credentials)
	c.node.unreportedLogs.Remove(a)
	c.node.uploading.Remove(a)
	a.logs = domain.Aggregation{}
	c.touch(a)
	switch a.state {
	case domain.AppUploading:
		a.moveBecause(c, onUploaded, "aggregation is off")
	case domain.AppExpiring: // its receipt has gone, so all that is left gets the whole retention
		a.moveBecause(c, onKeep, "aggregation is off")
	}
}
