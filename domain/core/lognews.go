package core

import (
	"slices"

	"bobbin/domain"
)

// A ResourceManager stores no status of logs, and reads none from a node that is unhealthy. So the node
// repeats them, and an application that has gone leaves its verdict behind for a while, among the departed.

func (a *application) logReport() domain.LogReport {
	return domain.LogReport{App: a.id, Status: a.logs.Status, Message: a.logs.Message}
}

// logNews returns what a heartbeat says of logs.
func (n *node) logNews(tell bool) (reports []domain.LogReport, keepAlive []domain.AppID) {
	for _, a := range n.unreportedLogs.Items() {
		a.logUpload.Telling = tell && (a.logs.Untold || n.StatusesAccepted)
		if a.logUpload.Telling {
			reports = append(reports, a.logReport())
		}
	}
	return reports, project(n.uploading.Items(), (*application).key)
}

func (n *node) hasLogNews() bool {
	return slices.ContainsFunc(n.unreportedLogs.Items(), func(a *application) bool { return a.logs.Untold })
}

// logNewsDelivered lets logs go even if the heartbeat was ignored, since they may be what fills the unhealthy node's disk.
func (c *Core) logNewsDelivered() {
	n := &c.node
	for _, a := range slices.Clone(n.unreportedLogs.Items()) {
		if !a.logUpload.Telling {
			continue
		}
		a.logs.Untold = false
		a.logs.Ignored = !n.StatusesAccepted
		if n.StatusesAccepted {
			n.unreportedLogs.Remove(a)
		}
		if a.state == domain.AppGone {
			a.since = c.now
		}
		c.touch(a)
	}
}

// knownLogs returns what a registration says of logs: the latest status of each application.
func (c *Core) knownLogs() (reports []domain.LogReport) {
	for _, a := range slices.Concat(inOrder(c.apps), inOrder(c.departed)) {
		if a.logs.Status != "" && (!a.logs.Untold || !c.isStalled()) { // or a crash could take the news back
			reports = append(reports, a.logReport())
		}
	}
	return reports
}

// depart keeps only the verdict of an application that has gone.
func (a *application) depart(c *Core) {
	delete(c.apps, a.id)
	if a.logs.Status == "" {
		return
	}
	a.logs = domain.Aggregation{Status: a.logs.Status, Message: a.logs.Message, Ignored: a.logs.Ignored}
	a.spec, a.since = plainApp, c.now
	c.departed[a.id] = a
}

// lapse forgets a departed application's verdict once it has been heard, and is too old to be asked for.
func (a *application) lapse(c *Core) {
	left := c.config.Aggregation.Remember - c.now.Sub(a.since).Abs()
	switch {
	case c.departed[a.id] != a:
	case !c.config.Aggregation.Enabled:
		a.forget(c)
	case a.logs.Ignored:
	case left > 0:
		c.sleep(a, left)
	default:
		a.forget(c)
	}
}

func (a *application) forget(c *Core) {
	a.logs = domain.Aggregation{}
	c.node.unreportedLogs.Remove(a)
	delete(c.departed, a.id)
	c.touch(a)
}

// admitApp makes the record of an application that is new here, or has come back after it had gone.
func (c *Core) admitApp(a *application) {
	if earlier := c.departed[a.id]; earlier != nil {
		if earlier.logs.Status == domain.LogsFailed { // which a later success must not hide
			a.logs.Lost = "logs of its earlier containers on this node, whose retention ended before they could be saved"
		}
		earlier.forget(c)
	}
	c.apps[a.id] = a
	c.touch(a)
}
