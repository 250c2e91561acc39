package core

import (
	"slices"

	"bobbin/domain"
	"bobbin/domain/internal/name"
)

// change is what has happened since the records were written.
type change struct {
	rebooted bool
	accounts bool // are picked in another way
	// housed has the applications that have a directory without a lease, and so an account that the host knows.
	housed map[domain.AppID]bool
}

func (c *Core) changeSince(stored *domain.NodeRecord, survey *domain.Survey) change {
	since := change{rebooted: stored.Boot != survey.Boot, accounts: stored.Accounts != c.config.Accounts, housed: map[domain.AppID]bool{}}
	for _, dir := range survey.Apps {
		since.housed[dir.App] = true
	}
	return since
}

// withhold scrubs each uid that owns something although no record says so.
func (c *Core) withhold(occupied []domain.UID) {
	for _, uid := range occupied {
		if c.pool.byUID[uid] != nil {
			continue
		}
		l := &lease{tenant: domain.Tenant{UID: uid}, retired: !slices.Contains(c.pool.free, uid)}
		c.pool.free = slices.DeleteFunc(c.pool.free, func(other domain.UID) bool { return other == uid })
		l.move(c, onScrub, "")
	}
}

func (c *Core) reviewCaches(onDisk []domain.CacheEntry, since change) {
	present := make(map[domain.ResourceID]bool, len(onDisk))
	for _, entry := range onDisk {
		c.node.stored.LastResource = max(c.node.stored.LastResource, entry.ID)
	}
	for _, entry := range onDisk {
		switch r := c.caches.byID[entry.ID]; {
		case r == nil:
			(&resource{entry: entry}).discard(c, "it has no record")
		case placeOf(&r.entry) == placeOf(&entry):
			present[entry.ID] = true
		} // otherwise it has another's id, and a later start finds it again
	}
	for _, r := range inOrder(c.caches.byID) {
		switch {
		case r.state == domain.ResourceFetching:
			r.discard(c, "the node restarted")
		case since.rebooted: // downloads are not synced, so their bytes may not have reached the disk
			r.discard(c, "the host restarted")
		case !c.config.Recover:
			r.discard(c, "recovery is off")
		case !slices.Contains(c.config.LocalDirs, r.entry.Disk) || r.entry.Visibility != domain.Application && !present[r.entry.ID]:
			r.discard(c, "it is no longer on a local disk")
		case r.entry.Pooled && !c.poolsCaches():
			r.discard(c, "no lease can be given it any more")
		case r.entry.Visibility == domain.Private && !r.entry.Pooled && (c.pool.enabled() || since.accounts):
			r.discard(c, "its submitter has another account now")
		}
	}
}

func (c *Core) reviewApp(a *application, since change) {
	switch {
	case !c.config.Aggregation.Enabled && a.logs.Status != "":
		a.forgoLogs(c)
	case c.config.Aggregation.Enabled && a.logs.Status == "" && a.state < domain.AppRetained:
		a.logs.Status = domain.LogsRunning // without tokens, unless another start brings some
		c.touch(a)
	}
	for _, ct := range slices.Clone(a.occupants.Items()) {
		if since.rebooted && ct.state == domain.ContainerLaunching {
			// It may have run, and the evidence may be gone. It must not run twice.
			ct.move(c, onLaunched, "the host restarted")
		}
	}
	if c.config.Recover {
		c.reviewAccount(a, since)
	} else {
		a.finish(c, domain.ExitAborted, "Container killed because its node restarted with recovery off.")
	}
}

// reviewAccount lets an application keep the account that it began with, whatever the mode is now.
func (c *Core) reviewAccount(a *application, since change) {
	switch {
	case a.state == domain.AppQueued && !c.pool.enabled():
		a.move(c, onWithdraw)
	case a.state != domain.AppActive || a.tenant.UID != 0: // a lease outlives its pool
	case c.pool.enabled() && !since.housed[a.id]: // nothing of it has run
		a.finish(c, domain.ExitAborted, "Container killed because its node restarted with other accounts for containers.")
	case c.pool.enabled() || since.accounts:
		a.formerAccount = true
		c.touch(a)
	}
}

// adopt makes records for what the host has and the store has lost, in the states that lead to its removal.
func (c *Core) adopt(survey *domain.Survey) {
	adopted := map[domain.AppID]*application{}
	take := func(id domain.AppID, user string, state domain.AppState) *application {
		if c.apps[id] == nil && (state == domain.AppIdle || name.CheckUser(user) == nil) {
			a := &application{id: id, state: state, tenant: domain.Tenant{User: user}, spec: plainApp}
			c.admitApp(a)
			adopted[id] = a
			if state == domain.AppIdle {
				a.moveBecause(c, onFinish, "what it left has no record, and is kept for its retention")
			}
		}
		return adopted[id]
	}
	for _, found := range survey.Containers {
		if ct := c.containers[found.Container.Subject()]; ct != nil && ct.state == domain.ContainerDone {
			ct.Remains = &found
		} else if c.retired[found.Container.Subject()] != nil {
			c.do(domain.RemoveContainer{Placement: found, KeepWorkDir: true})
		}
		if a := take(found.Container.App(), found.Tenant.User, domain.AppFinishing); a != nil && c.find(found.Container.Subject()) == nil {
			ct := &container{state: domain.ContainerKilling, spec: &domain.ContainerSpec{ID: found.Container, User: a.tenant.User}, app: a}
			ct.conclude(c, domain.ExitAborted, "Container killed because its node has lost the record of it.")
			c.containers[ct.subject()] = ct
			ct.reindex(c)
			c.touch(ct)
		}
	}
	for _, found := range survey.Apps {
		take(found.App, found.User, domain.AppFinishing)
	}
	for _, id := range survey.Kept {
		take(id, "", domain.AppIdle)
		if a := c.apps[id]; !a.kept { // a stalled store may not have noted the hand-over
			a.kept = true
			c.touch(a)
		}
	}
	for _, id := range survey.Retained {
		if a := take(id, "", domain.AppIdle); a != nil {
			a.disclaimLogs(c)
		}
	}
}
