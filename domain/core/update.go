package core

import (
	"fmt"
	"time"

	"bobbin/domain"
)

func (c *Core) update(caller domain.AppID, update domain.ContainerUpdate) *domain.RefusalError {
	ct, refusal := c.reach(caller, update.ID)
	switch {
	case refusal != nil:
		return refusal
	case !c.node.Admitted:
		return refuse(domain.RefusedNotReady, "The node has not registered with its ResourceManager yet")
	case c.now.After(update.Expires):
		return refuse(domain.RefusedExpired, "The new token of %s expired at %s", update.ID, update.Expires.UTC().Format(time.RFC3339))
	case update.ManagerID != c.node.ManagerID:
		return refuse(domain.RefusedStaleManager, "%s was updated by a previous ResourceManager", update.ID)
	case update.Version <= ct.spec.Version:
		return refuse(domain.RefusedInvalid, "Container %s has update version [%d] >= requested version [%d]", update.ID, ct.spec.Version, update.Version)
	}
	ct.update(c, update)
	return nil
}

// update ignores one that is old, since the ResourceManager and the application may each bring it.
func (ct *container) update(c *Core, update domain.ContainerUpdate) {
	if update.Version <= ct.spec.Version {
		return
	}
	was, spec := ct.spec, *ct.spec
	spec.Version, spec.Capacity, spec.Opportunistic = update.Version, update.Capacity, update.Opportunistic
	spec.Expires = later(spec.Expires, update.Expires) // the new token could start it again too
	ct.spec = &spec
	if spec.Opportunistic && !was.Opportunistic {
		ct.since = c.now
	}
	if ct.state == domain.ContainerQueued {
		ct.timer = 0
	}
	if grown := !roomOf(was.Capacity).holds(roomOf(spec.Capacity)) || spec.Capacity.Others != was.Capacity.Others; grown && !ct.state.Complete() {
		ct.confirmGrowth(c)
	}
	ct.Unsized = ct.state >= domain.ContainerLaunching
	ct.reindex(c)
	c.touch(ct)
}

// confirmGrowth tells the ResourceManager, which would otherwise take the increase back.
func (ct *container) confirmGrowth(c *Core) {
	s := ct.spec
	c.node.grown = append(c.node.grown, domain.ContainerUpdate{ID: s.ID, Version: s.Version, Capacity: s.Capacity, Opportunistic: s.Opportunistic})
}

// adjust brings a running container's cgroup and working directory up to date.
func (ct *container) adjust(c *Core) {
	switch {
	case ct.Unsized:
		ct.Unsized = false
		c.call(ct, domain.Resize{Placement: ct.placement(), Capacity: ct.spec.Capacity, Opportunistic: ct.spec.Opportunistic})
	case ct.course != nil && ct.course.Unlinked > 0:
		links := ct.links()
		ct.Linking = ct.course.Unlinked
		c.call(ct, domain.LinkResources{Placement: ct.placement(), Links: links[len(links)-ct.Linking:]})
	}
}

func (ct *container) resized(c *Core, done domain.Done) {
	if done.Err == nil {
		ct.failures = 0
		return
	}
	ct.Unsized = true
	if ct.state == domain.ContainerRunning {
		c.retry(ct, lastRetry)
	}
}

func (ct *container) linked(c *Core, done domain.Done) {
	count := ct.Linking
	if ct.state.Complete() || ct.course == nil || ct.course.Unlinked < count {
		return
	}
	first := len(ct.spec.Resources) - ct.course.Unlinked
	for _, request := range ct.spec.Resources[first : first+count] {
		if done.Err != nil {
			ct.noteFailure(c, request.Link, fmt.Sprintf("Could not link %s: %s", request.Source, done.Err))
		}
	}
	ct.revise(c).Unlinked -= count
}
