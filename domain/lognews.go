package domain

import (
	"slices"
	"time"
)

// pastLogs is the verdict on the logs of an application that has left the node. A new ResourceManager would not know it.
type pastLogs struct {
	Report LogReport
	Until  time.Time
}

func (a *application) logReport() LogReport {
	return LogReport{App: a.id, Status: a.logs.Status, Message: a.logs.Message}
}

// logNews returns what a heartbeat says of logs.
func (n *node) logNews(tell bool) (reports []LogReport, keepAlive []AppID) {
	for _, a := range n.untold.Items() {
		if a.shipment.Telling = tell; tell {
			reports = append(reports, a.logReport())
		}
	}
	return reports, project(n.uploading.Items(), (*application).key)
}

// ignoredLogNews returns those of the reports that the ResourceManager has ignored which are still the latest.
func (c *Core) ignoredLogNews() []LogReport {
	return slices.DeleteFunc(slices.Clone(c.node.ignored), func(report LogReport) bool {
		a := c.apps[report.App]
		return a != nil && (a.logs.Untold || a.logReport() != report)
	})
}

// logNewsDelivered lets logs go even if the heartbeat was ignored, since they may be what fills the unhealthy node's disk.
func (c *Core) logNewsDelivered() {
	n := &c.node
	if c.forgetPastLogs(); n.heeded {
		n.ignored = nil
	}
	for _, a := range slices.Clone(n.untold.Items()) {
		if a.shipment.Telling {
			a.logs.Untold, a.shipment.Telling = false, false
			n.untold.Remove(a)
			c.touch(a)
			if !n.heeded {
				n.ignored = append(slices.DeleteFunc(n.ignored, func(older LogReport) bool { return older.App == a.id }), a.logReport())
			}
		}
	}
}

// rememberLogs is for an application that is about to go.
func (a *application) rememberLogs(c *Core) {
	if a.logs.Status != "" {
		c.node.past = append(c.node.past, pastLogs{Report: a.logReport(), Until: c.now.Add(c.config.Aggregation.Remember)})
	}
}

func (c *Core) forgetPastLogs() {
	for len(c.node.past) > 0 && c.now.After(c.node.past[0].Until) {
		c.node.past[0], c.node.past = pastLogs{}, c.node.past[1:]
	}
}

// knownLogs returns what a registration says of logs: the latest status of each application.
func (c *Core) knownLogs() (reports []LogReport) {
	c.forgetPastLogs()
	listed := map[AppID]bool{}
	for _, a := range inOrder(c.apps) {
		if a.logs.Status != "" {
			reports, listed[a.id] = append(reports, a.logReport()), true
		}
	}
	for _, past := range slices.Backward(c.node.past) {
		if !listed[past.Report.App] {
			reports, listed[past.Report.App] = append(reports, past.Report), true
		}
	}
	return reports
}
