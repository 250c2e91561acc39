package core

import (
	"fmt"
	"slices"

	"bobbin/domain"
	"bobbin/domain/internal/set"
)

// gpuAllocator leases whole GPUs. A lease is part of its container's record, and what is free is derived, so none can be lost.
type gpuAllocator struct {
	gpuMemory
	claimants set.Set[*container] // hold some, or wait for some
}

// gpuMemory is what no record says. Its fields are a snapshot's too, so its lists are never written to.
type gpuMemory struct {
	// Order is that in which the node's GPUs go out.
	Order []domain.GPUMinor `json:",omitempty"`
	// Strays are held by processes that a lost store knew of, until their uids are scrubbed.
	Strays []domain.GPUHold `json:",omitempty"`
}

// gpuClaim is a container's lease or, while that is empty, its wait for one.
type gpuClaim struct{ minors []domain.GPUMinor }

func newGPUAllocator(rules *domain.GPURules) (a gpuAllocator) {
	if rules != nil {
		a.Order = project(rules.Devices, func(device domain.GPU) domain.GPUMinor { return device.Minor })
	}
	return a
}

func (ct *container) gpus() []domain.GPUMinor {
	if ct.claim == nil {
		return nil
	}
	return ct.claim.minors
}

func (ct *container) awaitsGPUs() bool { return ct.claim != nil && ct.claim.minors == nil }

func (a *gpuAllocator) free() []domain.GPUMinor {
	taken := project(a.Strays, func(hold domain.GPUHold) domain.GPUMinor { return hold.Minor })
	for _, ct := range a.claimants.Items() {
		taken = append(taken, ct.gpus()...)
	}
	return slices.DeleteFunc(slices.Clone(a.Order), func(minor domain.GPUMinor) bool { return slices.Contains(taken, minor) })
}

func (a *gpuAllocator) byTurn(chosen func(*container) bool) []*container {
	found := slices.DeleteFunc(slices.Clone(a.claimants.Items()), func(ct *container) bool { return !chosen(ct) })
	slices.SortFunc(found, byTurn)
	return found
}

func (a *gpuAllocator) waiters() []*container { return a.byTurn((*container).awaitsGPUs) }

// hasGPUs reports whether a container has those that it asks for. It keeps them from run to run, unless an update has changed their number.
func (ct *container) hasGPUs(c *Core) bool {
	return ct.claim == nil && ct.spec.Capacity.Others == "" || ct.leaseGPUs(c)
}

func (ct *container) leaseGPUs(c *Core) bool {
	want := 0
	if c.config.GPUs != nil {
		want = ct.spec.Capacity.GPUs()
	}
	if len(ct.gpus()) == want && !ct.awaitsGPUs() {
		return true
	}
	if !ct.awaitsGPUs() || want == 0 {
		ct.setClaim(c, nil)
	}
	switch free := c.gpus.free(); {
	case want == 0:
		return true
	case want > len(c.gpus.Order):
		ct.goWithoutGPUs(c, fmt.Sprintf("The container asks for %d of %s, and this node has %d.", want, domain.GPUResource, len(c.gpus.Order)))
	case want <= len(free) && !ct.yieldsGPUs(c):
		ct.setClaim(c, &gpuClaim{minors: slices.Sorted(slices.Values(free[:want]))})
		return true
	default:
		ct.awaitGPUs(c, want-len(free))
	}
	return false
}

// yieldsGPUs keeps an opportunistic container from those that have been freed for a guaranteed one.
func (ct *container) yieldsGPUs(c *Core) bool {
	return ct.spec.Opportunistic && slices.ContainsFunc(c.gpus.waiters(), func(other *container) bool { return !other.spec.Opportunistic })
}

// awaitGPUs waits whoever the holders are, since the ResourceManager gives a container's share away before the node hears of its end.
func (ct *container) awaitGPUs(c *Core, lacking int) {
	if ct.claim == nil {
		ct.setClaim(c, &gpuClaim{})
		c.sleep(ct, c.config.GPUs.Wait)
	}
	if !ct.spec.Opportunistic {
		c.evictForGPUs(ct, lacking)
	}
}

// evictForGPUs kills the newest opportunistic holders, until enough will be free for a guaranteed container and those ahead of it.
func (c *Core) evictForGPUs(waiter *container, lacking int) {
	for _, ct := range c.gpus.claimants.Items() {
		if ct.outcome != nil && ct.spec.Opportunistic {
			lacking -= len(ct.gpus())
		} else if ct.awaitsGPUs() && byTurn(ct, waiter) < 0 {
			lacking += ct.spec.Capacity.GPUs()
		}
	}
	victims := c.gpus.byTurn(func(ct *container) bool { return ct.spec.Opportunistic && ct.outcome == nil && !ct.awaitsGPUs() })
	for _, ct := range slices.Backward(victims) {
		if lacking > 0 {
			lacking -= len(ct.gpus())
			ct.kill(c, domain.ExitNotScheduled, "Container killed to free its GPUs for a guaranteed container.")
		}
	}
}

func (ct *container) timeUpForGPUs(c *Core) {
	c.ends.WithoutGPUs++
	ct.goWithoutGPUs(c, fmt.Sprintf("Too few GPUs came free on this node within %s. The container asks for %d, and %d of %d are free.",
		c.config.GPUs.Wait, ct.spec.Capacity.GPUs(), len(c.gpus.free()), len(c.gpus.Order)))
}

// goWithoutGPUs ends a container with a status that is not held against its job.
func (ct *container) goWithoutGPUs(c *Core, why string) {
	if ct.spec.Opportunistic {
		ct.kill(c, domain.ExitNotScheduled, why)
	} else {
		ct.kill(c, domain.ExitAborted, why)
	}
}

// setClaim ends a wait, if there was one, and lets the other waiters look again.
func (ct *container) setClaim(c *Core, claim *gpuClaim) {
	if ct.awaitsGPUs() {
		ct.timer = 0
	}
	ct.claim = claim
	ct.fileClaim(c)
	c.touch(ct)
}

// fileClaim frees GPUs only once their container has no process. Waiters also care whether a holder is opportunistic.
func (ct *container) fileClaim(c *Core) {
	if ct.state.Complete() || ct.awaitsGPUs() && ct.state != domain.ContainerLocalizing {
		ct.claim = nil
	}
	if ct.claim == nil {
		c.gpus.claimants.Remove(ct)
	} else {
		c.gpus.claimants.Add(ct)
	}
	wakeAll(c, c.gpus.waiters())
}

// doubt puts the GPUs of a launch that has failed last, since something else on the host may have them.
func (a *gpuAllocator) doubt(minors []domain.GPUMinor) {
	var trusted, doubted []domain.GPUMinor
	for _, minor := range a.Order {
		if slices.Contains(minors, minor) {
			doubted = append(doubted, minor)
		} else {
			trusted = append(trusted, minor)
		}
	}
	a.Order = slices.Concat(trusted, doubted)
}

// withholdGPUs accounts for the processes that have one although no record says so. They are about to be killed.
func (c *Core) withholdGPUs(holds []domain.GPUHold) {
	for _, hold := range holds {
		ct := c.containers[hold.Container.Subject()]
		switch {
		case ct != nil && slices.Contains(ct.gpus(), hold.Minor):
		case hold.Tenant.UID != 0:
			c.gpus.Strays = append(c.gpus.Strays, hold)
		case ct != nil:
			ct.setClaim(c, &gpuClaim{minors: append(slices.Clone(ct.gpus()), hold.Minor)})
		}
	}
}

func (c *Core) freeStrayGPUs(scrubbed domain.UID) {
	if c.gpus.Strays != nil {
		kept := slices.DeleteFunc(slices.Clone(c.gpus.Strays), func(hold domain.GPUHold) bool { return hold.Tenant.UID == scrubbed })
		c.gpus.Strays = append([]domain.GPUHold(nil), kept...)
		wakeAll(c, c.gpus.waiters())
	}
}

func claimFrom(minors []domain.GPUMinor) *gpuClaim {
	if len(minors) == 0 {
		return nil
	}
	return &gpuClaim{minors: minors}
}

func (c *Core) gpuInventory() *domain.GPUInventory {
	if c.config.GPUs == nil {
		return nil
	}
	holders := map[domain.GPUMinor]domain.ContainerID{}
	for _, hold := range c.gpus.Strays {
		holders[hold.Minor] = hold.Container
	}
	for _, ct := range c.gpus.claimants.Items() {
		for _, minor := range ct.gpus() {
			holders[minor] = ct.id()
		}
	}
	return &domain.GPUInventory{
		Devices: project(c.config.GPUs.Devices, func(device domain.GPU) domain.GPUInfo {
			return domain.GPUInfo{GPU: device, Holder: holders[device.Minor]}
		}),
		Waiting: project(c.gpus.waiters(), (*container).id),
	}
}
