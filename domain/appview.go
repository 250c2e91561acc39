package domain

import (
	"bobbin/domain/internal/app"
	"bobbin/domain/internal/membership"
)

// AppView is what the node's own servers know of an application.
type AppView struct {
	ID AppID
	// Tenant has no uid once the logs are the node's.
	Tenant Tenant
	// Viewers is the ACL of those who may read its logs, beside the submitter.
	Viewers string
	// Running is false once it has finished on this node.
	Running bool
	// Aggregated means that all its logs have been uploaded.
	Aggregated bool
	// ServiceData is the launch that brought the data for auxiliary services. It is zero once it has finished.
	ServiceData LaunchHandle
}

// View describes one application.
func (c *Core) View(id AppID) (AppView, *RefusalError) {
	switch a := c.apps[id]; {
	case c.node.state == membership.Starting:
		return AppView{}, refuse(RefusedNotReady, "The node is still starting")
	case a == nil && c.node.state == membership.Halted: // perhaps before it had loaded anything
		return AppView{}, refuse(RefusedNotReady, "The node has stopped")
	case a == nil:
		return AppView{}, refuse(RefusedUnknown, "Application %s is not on this node", id)
	default:
		return AppView{
			ID: id, Tenant: a.tenant, Viewers: a.spec.Viewers, Running: a.state < app.Finishing,
			Aggregated: a.logs.Status == LogsSucceeded, ServiceData: a.services.Launch,
		}, nil
	}
}
