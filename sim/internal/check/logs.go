package check

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"time"

	"bobbin/domain"
	"bobbin/sim/internal/host"
)

// logbook is what has been seen of the aggregation on one node.
type logbook struct {
	// owed has the containers that have run with aggregation on, until the ResourceManager hears a verdict.
	owed map[domain.AppID][]*container
	// disrupted means that the node may have forgotten what it chose and uploaded.
	disrupted bool
	// told has what heartbeats have said, which the node must be able to tell the next ResourceManager.
	told map[domain.AppID]toldLogs
	// draining means that the process will stop without waiting to be admitted.
	draining bool
}

type toldLogs struct {
	final bool
	at    time.Duration
}

func (l *logbook) forget() { l.owed, l.told, l.disrupted = nil, nil, true }

// forgetVerdicts is for a jump of the clock, since the node keeps them only for a time.
func (l *logbook) forgetVerdicts() {
	maps.DeleteFunc(l.told, func(_ domain.AppID, told toldLogs) bool { return told.final })
}

// retelling requires a registration to repeat each status, since its ResourceManager may be a new one.
func (n *Node) retelling(reports []domain.LogReport) {
	n.claimingLogs(reports)
	for _, app := range slices.SortedFunc(maps.Keys(n.logs.told), domain.AppID.Compare) {
		if told := n.logs.told[app]; told.final && n.agenda.Now()-told.at >= n.config.Aggregation.Remember {
			delete(n.logs.told, app)
		} else if !n.contact.stalled && !slices.ContainsFunc(reports, func(report domain.LogReport) bool { return report.App == app }) {
			n.Fail(Logs, "a registration leaves out what became of the logs of %s", app)
		}
	}
}

func (n *Node) logging(c *container) {
	if !n.config.Aggregation.Enabled {
		return
	}
	if n.logs.owed == nil {
		n.logs.owed = map[domain.AppID][]*container{}
	}
	n.logs.owed[c.id.App()] = append(n.logs.owed[c.id.App()], c)
}

// wantsLog knows the two policies that scenarios have.
func (n *Node) wantsLog(c *container) bool {
	if !strings.Contains(n.config.Aggregation.Policy.Class, "Failed") {
		return true
	}
	return c.reported && c.status != 0 && c.status != 137 && c.status != 143
}

func (n *Node) aggregating(upload *domain.AggregateLogs) {
	if upload.ManagerVersion == "" && !n.logs.draining {
		n.Fail(Logs, "the logs of %s are uploaded before the node knows where their readers look", upload.App)
	}
	if !upload.Stamp.IsZero() {
		n.takingFrom(upload.App, "its logs are uploaded as if for the last time")
	}
	for _, id := range upload.Ended {
		if g := n.host.Group(id); g != nil && n.isBusy(g) {
			n.Fail(Logs, "the log of %s is taken for finished while it has a process", id)
		}
	}
}

// claimingLogs requires a success to be true.
func (n *Node) claimingLogs(reports []domain.LogReport) {
	for _, report := range reports {
		if report.Status != domain.LogsSucceeded {
			continue
		}
		for _, c := range n.logs.owed[report.App] {
			if n.wantsLog(c) && !n.host.IsSaved(c.id) {
				n.Fail(Logs, "the aggregation is reported as a success, and the log of %s is not saved", c.id)
			}
		}
		n.savedOnce(report.App)
	}
}

// savedOnce lets only a rolling upload be repeated, since "yarn logs" prints each copy.
func (n *Node) savedOnce(app domain.AppID) {
	var seen []domain.ContainerID
	for _, upload := range n.host.Uploads[app] {
		for _, id := range upload.Containers {
			if upload.Stamp.IsZero() {
				break
			} else if slices.Contains(seen, id) && !n.logs.disrupted && !host.IsLate(id) { // which no rolling upload takes away
				n.Fail(Logs, "the log of %s is saved twice", id)
			}
			seen = append(seen, id)
		}
	}
}

// deletingLogs lets logs go before their retention ends only if all have been saved, even those that no policy wants, or if they are large.
func (n *Node) deletingLogs(logs *host.File) {
	if n.leastLarge > 0 && logs.LogBytes >= n.leastLarge {
		return
	}
	age := n.agenda.Now() - max(logs.HandedOver, logs.InUse)
	for _, id := range logs.Written {
		if age < n.shortestRetention && !n.host.IsSaved(id) {
			n.Fail(Logs, "the log of %s is deleted unsaved after %s, before its retention ends", id, age)
		}
	}
	if n.everAggregated {
		n.expiring(logs, n.shortestDelay)
	} else {
		n.expiring(logs, n.shortestRetention)
	}
}

// HeardOfLogs tells of a report that the ResourceManager has read.
func (c *Checker) HeardOfLogs(node int, report domain.LogReport) {
	if report.Status == domain.LogsSucceeded || report.Status == domain.LogsFailed {
		delete(c.nodes[node].logs.owed, report.App)
	}
}

// telling notes the statuses of a heartbeat.
func (n *Node) telling(reports []domain.LogReport) {
	n.claimingLogs(reports)
	for _, report := range reports {
		if n.logs.told == nil {
			n.logs.told = map[domain.AppID]toldLogs{}
		}
		final := report.Status == domain.LogsSucceeded || report.Status == domain.LogsFailed
		n.logs.told[report.App] = toldLogs{final: final, at: n.agenda.Now()}
	}
}

// KeptAlive tells of an application that a heartbeat lists for the sake of its tokens.
func (c *Checker) KeptAlive(app domain.AppID, finished bool) {
	if !finished {
		c.Fail(Logs, "%s still runs, and is listed among those whose tokens are to be cancelled in time", app)
	}
}

// Presented requires an upload to come with its application's tokens.
func (n *Node) Presented(app domain.AppID, credentials [][]byte, own []byte) {
	if !n.logs.disrupted && !slices.ContainsFunc(credentials, func(file []byte) bool { return bytes.Equal(file, own) }) {
		n.Fail(Isolation, "the logs of %s are uploaded without the tokens of its start", app)
	}
}
