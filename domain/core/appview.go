package core

import "bobbin/domain"

// View describes one application.
func (c *Core) View(id domain.AppID) (domain.AppView, *domain.RefusalError) {
	switch a := c.apps[id]; {
	case c.node.state == domain.NodeStarting:
		return domain.AppView{}, refuse(domain.RefusedNotReady, "The node is still starting")
	case a == nil && c.node.state == domain.NodeHalted: // perhaps before it had loaded anything
		return domain.AppView{}, refuse(domain.RefusedNotReady, "The node has stopped")
	case a == nil:
		return domain.AppView{}, refuse(domain.RefusedUnknown, "Application %s is not on this node", id)
	default:
		return domain.AppView{
			ID: id, Tenant: a.tenant, Viewers: a.spec.Viewers, Running: a.state < domain.AppFinishing,
			Rolls:      c.config.Aggregation.RollEvery > 0 && a.spec.Logs.Rolled.Include != "",
			Aggregated: a.logs.Status == domain.LogsSucceeded, ServiceData: a.services.Launch,
		}, nil
	}
}
