package core

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"bobbin/domain"
)

func refuse(reason domain.RefusalReason, format string, args ...any) *domain.RefusalError {
	return &domain.RefusalError{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// refuseIfCall leaves no caller of a halted node waiting.
func (c *Core) refuseIfCall(event domain.Event) {
	if request, ok := event.(domain.Request); ok {
		c.do(domain.Reply{Call: request.CallID(), Refusal: refuse(domain.RefusedNotReady, "The node has stopped")})
	}
}

func (c *Core) start(caller domain.AppID, spec *domain.ContainerSpec) *domain.RefusalError {
	if refusal := c.checkStart(caller, spec); refusal != nil {
		return refusal
	}
	a := c.apps[caller]
	switch {
	case a == nil:
		a = &application{id: caller, tenant: domain.Tenant{User: spec.User}, spec: cmp.Or(spec.App, plainApp), shunned: c.deadLogDirs()}
		c.admitApp(a)
	case a.state == domain.AppRetained || a.state == domain.AppUploading: // the ResourceManager will finish it again if it has ended
		a.over, a.tenant.User = false, spec.User // not known if only its logs were found
		if a.spec == plainApp {
			a.spec = cmp.Or(spec.App, plainApp)
		}
		a.move(c, onRevive)
	}
	spec.App = nil // each of the container's records would repeat it
	if !a.state.Ended() {
		a.expectLogs(c)
		a.keepServiceData(c, spec)
	}
	ct := &container{spec: spec, app: a}
	c.containers[ct.subject()] = ct
	switch {
	case a.state.Ended():
		ct.kill(c, domain.ExitAborted, "The container arrived while this node was cleaning up its application.")
	case c.predatesStore(spec):
		ct.kill(c, domain.ExitAborted, "The container was allocated before this node's state began, so it may have run here already.")
	default:
		ct.arrive(c)
		if !ct.state.Complete() {
			ct.launch = c.keepLaunch("")
		}
	}
	return nil
}

// predatesStore is false while the clock shows a time before the store's beginning, which must then have been wrong.
func (c *Core) predatesStore(spec *domain.ContainerSpec) bool {
	began := c.node.stored.Began
	return !spec.Created.IsZero() && spec.Created.Before(began) && !c.now.Before(began)
}

// keepLaunch stores the launch context of this step's start under a handle of its own.
func (c *Core) keepLaunch(only domain.LaunchPart) domain.LaunchHandle {
	c.lastHandle++
	c.write(domain.KeepLaunch{Handle: c.lastHandle, Only: only})
	return c.lastHandle
}

func (c *Core) dropLaunch(handle *domain.LaunchHandle) {
	if *handle != 0 {
		c.write(domain.DropLaunch{Handle: *handle})
		*handle = 0
	}
}

func (c *Core) checkStart(caller domain.AppID, spec *domain.ContainerSpec) *domain.RefusalError {
	id := spec.ID
	service, lacking := c.missingService(spec)
	switch a := c.apps[caller]; {
	case c.node.Stopping:
		return refuse(domain.RefusedNotReady, "The node is stopping")
	case c.isStalled():
		return refuse(domain.RefusedNotReady, "The node cannot write its state")
	case !c.node.Admitted:
		return refuse(domain.RefusedNotReady, "The node has not registered with its ResourceManager yet")
	case id.App() != caller:
		return refuse(domain.RefusedForeign, "Unauthorized request to start %s: the caller's token is for %s", id, caller)
	case c.find(id.Subject()) != nil:
		return refuse(domain.RefusedDuplicate, "Attempt to relaunch the same container with id %s", id)
	case c.now.After(spec.Expires) || !spec.Expires.After(c.node.stored.Forgotten):
		return refuse(domain.RefusedExpired, "The token of %s expired at %s, and it is %s on this node; are the clocks in step?",
			id, spec.Expires.UTC().Format(time.RFC3339), c.now.UTC().Format(time.RFC3339))
	case spec.ManagerID != c.node.ManagerID:
		return refuse(domain.RefusedStaleManager, "%s was allocated by a previous ResourceManager", id)
	case lacking:
		return refuse(domain.RefusedService, "The auxiliary service %q does not exist on this node", service)
	case slices.Contains(c.config.BannedUsers, spec.User):
		return refuse(domain.RefusedInvalid, "Cannot start %s: the user %q is banned on this node, by banned.users in container-executor.cfg", id, spec.User)
	case a != nil && a.tenant.User != "" && a.tenant.User != spec.User:
		return refuse(domain.RefusedForeign, "%s is for %q, but %s belongs to %q", id, spec.User, caller, a.tenant.User)
	}
	if err := spec.Check(); err != nil {
		return refuse(domain.RefusedInvalid, "Cannot start %s: %v", id, err)
	}
	return nil
}

// reach returns a container that the caller may act on.
func (c *Core) reach(caller domain.AppID, id domain.ContainerID) (*container, *domain.RefusalError) {
	switch ct := c.containers[id.Subject()]; {
	case c.node.state == domain.NodeStarting:
		return nil, refuse(domain.RefusedNotReady, "The node is still starting")
	case id.App() != caller:
		return nil, refuse(domain.RefusedForeign, "%s does not belong to the caller, %s", id, caller)
	case ct == nil && c.retired[id.Subject()] != nil:
		return nil, refuse(domain.RefusedUnknown, "Container %s was recently stopped on this node", id)
	case ct == nil:
		// Hadoop's clients look for these words.
		return nil, refuse(domain.RefusedUnknown, "Container %s is not handled by this NodeManager", id)
	default:
		return ct, nil
	}
}

func (c *Core) stop(caller domain.AppID, id domain.ContainerID) *domain.RefusalError {
	if c.retired[id.Subject()] != nil && id.App() == caller {
		return nil
	}
	ct, refusal := c.reach(caller, id)
	if refusal == nil {
		ct.kill(c, domain.ExitKilledByMaster, "Container killed by the ApplicationMaster.")
	}
	return refusal
}

func (c *Core) status(call domain.StatusCalled) domain.Reply {
	ct, refusal := c.reach(call.Caller, call.Container)
	if refusal != nil {
		return domain.Reply{Call: call.Call, Refusal: refusal}
	}
	reply := domain.Reply{Call: call.Call, Status: new(ct.status())}
	if call.Resources {
		reply.Resources = ct.resourceStatuses()
	}
	return reply
}

func (c *Core) signal(caller domain.AppID, id domain.ContainerID, signal domain.Signal) *domain.RefusalError {
	ct, refusal := c.reach(caller, id)
	switch {
	case refusal != nil:
	case signal == domain.SignalKill:
		ct.force(c)
	case signal == domain.SignalQuit || signal == domain.SignalTerminate:
		ct.signal(c, signal)
	default:
		refusal = refuse(domain.RefusedInvalid, "Cannot send %q to %s: no such signal", signal, id)
	}
	return refusal
}
