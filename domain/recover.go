package domain

import (
	"errors"
	"fmt"
	"slices"

	"bobbin/domain/internal/app"
	"bobbin/domain/internal/cache"
	"bobbin/domain/internal/container"
	"bobbin/domain/internal/lease"
	"bobbin/domain/internal/membership"
)

// recover loads the records and corrects them by what the host shows. Every entity
// is then awake, and carries on by the rules that it always follows.
func (c *Core) recover(event Started) {
	if c.node.state != membership.Starting {
		return
	}
	if err := c.restore(event.Records); err != nil {
		*c = *New(c.config) // so that nothing half read is acted on or written back
		c.node.state = membership.Halted
		c.do(Halt{Err: "the stored state cannot be used: " + err.Error()})
		return
	}
	rebooted := c.node.stored.Boot != event.Survey.Boot
	c.node.stored.Boot = event.Survey.Boot
	c.node.move(c, membership.Start, "")
	c.withhold(event.Survey.Occupied)
	c.reviewCaches(event.Survey.Public, rebooted)
	for _, a := range inOrder(c.apps) {
		c.reviewApp(a, rebooted)
	}
}

// restore builds each kind of entity after those that it refers to.
func (c *Core) restore(records []Record) error {
	for _, record := range only[NodeRecord](records) {
		c.node.stored = record
	}
	for _, record := range only[RetiredRecord](records) {
		c.wake(c.bury(record))
	}
	return errors.Join(
		c.restoreLeases(only[LeaseRecord](records)),
		each(only[AppRecord](records), c.restoreApp),
		each(only[ResourceRecord](records), c.restoreResource),
		each(only[ContainerRecord](records), c.restoreContainer),
	)
}

func only[R Record](records []Record) []R {
	var chosen []R
	for _, record := range records {
		if r, ok := record.(R); ok {
			chosen = append(chosen, r)
		}
	}
	return chosen
}

func each[R Record](records []R, restore func(R) error) error {
	for _, record := range records {
		if err := restore(record); err != nil {
			return fmt.Errorf("%s: %w", record.Subject(), err)
		}
	}
	return nil
}

func (c *Core) restoreLeases(records []LeaseRecord) error {
	neverUsed := make(map[UID]bool, len(c.pool.free))
	for _, uid := range c.pool.free {
		neverUsed[uid] = true
	}
	c.pool.free = nil
	slices.SortStableFunc(records, func(a, b LeaseRecord) int { return a.Since.Compare(b.Since) })
	err := each(records, func(record LeaseRecord) error {
		state, err := lease.Lifecycle.Parse(record.State)
		l := record.entity(state)
		l.retired = !neverUsed[l.tenant.UID]
		delete(neverUsed, l.tenant.UID)
		c.pool.enrol(l)
		if l.state == lease.Free && l.retired {
			c.write(Erase{Subject: l.subject()})
		}
		c.wake(l)
		return err
	})
	c.pool.free = append(slices.DeleteFunc(slices.Clone(c.config.Pool), func(uid UID) bool { return !neverUsed[uid] }), c.pool.free...)
	return err
}

func (c *Core) restoreApp(record AppRecord) error {
	state, err := app.Lifecycle.Parse(record.State)
	if err != nil {
		return err
	}
	a := record.entity(state)
	if l := c.pool.byUID[a.tenant.UID]; a.tenant.UID != 0 && (l == nil || l.tenant != a.tenant) {
		return fmt.Errorf("uid %d is not leased to %q", a.tenant.UID, a.tenant.User)
	}
	c.apps[a.id] = a
	a.enrol(c)
	c.wake(a)
	return nil
}

func (c *Core) restoreResource(record ResourceRecord) error {
	state, err := cache.Lifecycle.Parse(record.State)
	r := record.entity(state)
	r.enrol(c)
	c.wake(r)
	return err
}

func (c *Core) restoreContainer(record ContainerRecord) error {
	state, err := container.Lifecycle.Parse(record.State)
	t := record.entity(state)
	switch t.app = c.apps[t.spec.ID.App()]; {
	case err != nil:
		return err
	case t.app == nil && t.state < container.Done:
		return errors.New("its application has no record")
	case t.state.Complete() && t.outcome == nil:
		return errors.New("it is complete without an outcome")
	case t.state == container.Launching && len(record.Resources) != len(t.spec.Resources):
		return errors.New("it does not hold the resources that it asked for")
	}
	for _, id := range record.Resources {
		r := c.caches.byID[id]
		if r == nil {
			return fmt.Errorf("%s has no record", id.Subject())
		}
		c.hold(t, r)
	}
	c.containers[t.subject()] = t
	c.lastHandle = max(c.lastHandle, t.launch)
	t.enrol(c)
	c.wake(t)
	return nil
}

// withhold scrubs each uid that owns something although no record says so.
func (c *Core) withhold(occupied []UID) {
	for _, uid := range occupied {
		if c.pool.byUID[uid] != nil {
			continue
		}
		l := &tenancy{tenant: Tenant{UID: uid}, retired: !slices.Contains(c.pool.free, uid)}
		c.pool.free = slices.DeleteFunc(c.pool.free, func(other UID) bool { return other == uid })
		l.move(c, lease.Scrub, "")
	}
}

func (c *Core) reviewCaches(onDisk []CacheEntry, rebooted bool) {
	present := make(map[ResourceID]bool, len(onDisk))
	for _, entry := range onDisk {
		c.node.stored.LastResource = max(c.node.stored.LastResource, entry.ID)
		if r := c.caches.byID[entry.ID]; r != nil {
			present[entry.ID] = present[entry.ID] || r.entry.Disk == entry.Disk
		} else {
			(&resource{entry: entry}).discard(c, "it has no record")
		}
	}
	for _, r := range inOrder(c.caches.byID) {
		switch {
		case r.state == cache.Fetching:
			r.discard(c, "the node restarted")
		case rebooted: // downloads are not synced, so their bytes may not have reached the disk
			r.discard(c, "the host restarted")
		case !c.config.Recover:
			r.discard(c, "recovery is off")
		case !slices.Contains(c.config.LocalDirs, r.entry.Disk) || r.entry.Visibility == Public && !present[r.entry.ID]:
			r.discard(c, "it is no longer on a local disk")
		case r.entry.Visibility == Private && c.pool.enabled():
			r.discard(c, "the pool was turned on")
		}
	}
}

func (c *Core) reviewApp(a *application, rebooted bool) {
	for _, t := range slices.Clone(a.occupants.Items()) {
		if rebooted && t.state == container.Launching {
			// It may have run, and the evidence may be gone. It must not run twice.
			t.move(c, container.Launched, "the host restarted")
		}
	}
	switch leased := a.tenant.UID != 0; {
	case !c.config.Recover:
		a.finish(c, ExitAborted, "Container killed because its node restarted with recovery off.")
	case a.state == app.Active && leased != c.pool.enabled(), a.state == app.Queued && !c.pool.enabled():
		a.finish(c, ExitAborted, "Container killed because its node restarted with the pool turned on or off.")
	}
}
