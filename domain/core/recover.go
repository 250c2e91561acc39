package core

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"bobbin/domain"
)

// lostResources is more ids than a lost store can have used after the last whose files are still there.
const lostResources = 1_000_000

var errNoApp = errors.New("its application has no record")

// recover loads the records and corrects them by what the host shows. Every entity
// is then awake, and carries on by the rules that it always follows.
func (c *Core) recover(event domain.Started) {
	if c.node.state != domain.NodeStarting {
		return
	}
	if err := c.restore(event.Records); err != nil {
		*c = *New(c.config) // so that nothing half read is acted on or written back
		c.node.state = domain.NodeHalted
		c.do(domain.Halt{Err: "the stored state cannot be used: " + err.Error()})
		return
	}
	stored, survey := &c.node.stored, &event.Survey
	since, cached := c.changeSince(stored, survey), slices.Concat(survey.Public, survey.Private)
	if stored.LastResource == 0 { // a lost store may have used any id below this
		stored.Began, stored.LastResource = c.now.Truncate(time.Millisecond), domain.ResourceID(max(c.now.UnixMilli(), 0))
		for _, entry := range cached { // the clock may have been set back
			stored.LastResource = max(stored.LastResource, entry.ID+lostResources)
		}
	}
	stored.Boot, stored.Accounts = survey.Boot, c.config.Accounts
	c.caches.canPool = survey.CanPool
	c.node.move(c, onStart, "")
	c.withhold(survey.Occupied)
	c.reviewCaches(cached, since)
	for _, a := range inOrder(c.apps) {
		c.reviewApp(a, since)
	}
	c.adopt(survey)
	c.withholdGPUs(survey.GPUs)
	wakeAll(c, c.disks)
	wakeAll(c, c.probes)
	c.watchTags()
}

// restore builds each kind of entity after those that it refers to.
func (c *Core) restore(records []domain.Record) error {
	for record := range only[domain.NodeRecord](records) {
		c.node.stored = record
	}
	for record := range only[domain.RetiredRecord](records) {
		c.wake(c.bury(record))
	}
	c.restoreLeases(slices.Collect(only[domain.LeaseRecord](records)))
	err := each(only[domain.AppRecord](records), c.restoreApp)
	err = errors.Join(err, each(only[domain.EntryRecord](records), c.restoreEntry))
	for _, record := range leastRecentFirst(slices.Collect(only[domain.ResourceRecord](records))) {
		r := resourceFrom(record)
		r.reindex(c, filing{})
		c.wake(r)
	}
	return errors.Join(err, each(only[domain.ContainerRecord](records), c.restoreContainer))
}

func only[R domain.Record](records []domain.Record) iter.Seq[R] {
	return func(yield func(R) bool) {
		for _, record := range records {
			if r, ok := record.(R); ok && !yield(r) {
				return
			}
		}
	}
}

func each[R domain.Record](records iter.Seq[R], restore func(R) error) error {
	for record := range records {
		if err := restore(record); err != nil {
			return fmt.Errorf("%s: %w", record.Subject(), err)
		}
	}
	return nil
}

func (c *Core) restoreLeases(records []domain.LeaseRecord) {
	neverUsed := make(map[domain.UID]bool, len(c.pool.free))
	for _, uid := range c.pool.free {
		neverUsed[uid] = true
	}
	c.pool.free = nil
	slices.SortStableFunc(records, func(a, b domain.LeaseRecord) int { return a.Since.Compare(b.Since) })
	for _, record := range records {
		l := leaseFrom(record)
		l.retired = !neverUsed[l.tenant.UID]
		delete(neverUsed, l.tenant.UID)
		c.pool.reindex(l)
		if l.state == domain.LeaseFree && l.retired {
			c.write(domain.Erase{Subject: l.subject()})
		}
		c.wake(l)
	}
	c.pool.free = append(slices.DeleteFunc(slices.Clone(c.config.Pool), func(uid domain.UID) bool { return !neverUsed[uid] }), c.pool.free...)
}

func (c *Core) restoreApp(record domain.AppRecord) error {
	a := appFrom(record)
	if l := c.pool.byUID[a.tenant.UID]; a.tenant.UID != 0 && (l == nil || l.tenant != a.tenant) {
		return fmt.Errorf("uid %d is not leased to %q", a.tenant.UID, a.tenant.User)
	}
	c.file(a)
	c.lastHandle = max(c.lastHandle, a.services.Launch, a.logs.Credentials)
	if a.logs.Untold || a.logs.Ignored {
		c.node.unreportedLogs.Add(a)
	}
	a.reindex(c)
	c.wake(a)
	return nil
}

func (c *Core) file(a *application) {
	if a.state == domain.AppGone {
		c.departed[a.id] = a
	} else {
		c.apps[a.id] = a
	}
}

func leastRecentFirst(records []domain.ResourceRecord) []domain.ResourceRecord {
	slices.SortStableFunc(records, func(a, b domain.ResourceRecord) int { return a.Used.Compare(b.Used) })
	return records
}

func (c *Core) restoreContainer(record domain.ContainerRecord) error {
	ct := containerFrom(record)
	ct.app = c.apps[ct.spec.ID.App()]
	switch {
	case ct.app == nil && ct.state < domain.ContainerDone:
		return errNoApp
	case ct.state.Complete() && ct.outcome == nil:
		return errors.New("it is complete without an outcome")
	case (ct.state == domain.ContainerLaunching || ct.state == domain.ContainerRunning) && len(record.Resources) != len(ct.spec.Resources):
		return errors.New("it does not hold the resources that it asked for")
	}
	for _, id := range record.Resources {
		r := c.caches.byID[id]
		if r == nil {
			return fmt.Errorf("%s has no record", id.Subject())
		}
		c.hold(ct, r)
	}
	for _, id := range record.Pulled {
		r := c.caches.byID[id]
		if r == nil {
			return fmt.Errorf("%s has no record", id.Subject())
		}
		ct.pulled = append(ct.pulled, r)
		ct.joinHolders(c, r)
	}
	c.containers[ct.subject()] = ct
	for _, program := range []*domain.Program{{Launch: ct.launch}, ct.next(), ct.previous()} {
		if program != nil {
			c.lastHandle = max(c.lastHandle, program.Launch)
		}
	}
	if ct.spec.Version > 0 && !ct.state.Complete() { // neither the host nor the ResourceManager may have heard of its last update
		ct.Unsized = ct.state >= domain.ContainerLaunching
		ct.confirmGrowth(c)
	}
	ct.reindex(c)
	c.wake(ct)
	return nil
}
