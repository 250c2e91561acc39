package check

import (
	"time"

	"bobbin/domain"
	"bobbin/sim/internal/host"
)

// Reaching judges a call at the moment when it reaches the host.
func (n *Node) Reaching(effect domain.Effect) {
	switch e := effect.(type) {
	case domain.Claim:
		n.claiming(e.Tenant)
	case domain.Scrub:
		n.scrubbing(e.UID)
	case domain.Launch:
		n.acting(e.Tenant, "launches a container")
		n.launching(&e)
	case domain.Fetch:
		n.fetching(&e)
	case domain.Publish:
		n.publishing(&e.Entry)
	case domain.DropOriginal:
		n.acting(e.Entry.Tenant, "drops an archive")
		n.disturbing(func(entry domain.CacheEntry) bool { return entry.ID == e.Entry.ID })
	case domain.RemoveResource:
		n.acting(e.Entry.Tenant, "removes a resource")
		n.removingResource(e.Entry.ID)
	case domain.RemoveContainer:
		n.acting(e.Tenant, "removes a container")
		if c := n.container(e.Container); c.removed == 0 {
			c.removed = n.agenda.Now()
		}
		if g := n.host.Group(e.Container); g != nil && g.Alive() && g.Tenant == e.Tenant {
			n.Fail(InUse, "%s is removed while it has a process", e.Container)
		}
	case domain.Resize:
		n.acting(e.Tenant, "resizes a container")
	case domain.LinkResources:
		if n.acting(e.Tenant, "links resources"); n.host.Group(e.Container) != nil {
			n.linking(n.host.Group(e.Container), e.Links)
		}
	case domain.ResetContainer:
		n.acting(e.Tenant, "resets a container")
		if g := n.host.Group(e.Container); g != nil && g.Alive() {
			n.Fail(InUse, "%s is reset while it has a process", e.Container)
		}
		n.container(e.Container).changes().between = true
	case domain.ThinApp:
		n.acting(e.Tenant, "thins an application")
		n.thinning(&e)
	case domain.RemoveApp:
		n.acting(e.Tenant, "removes an application")
		n.takingFrom(e.App, "its directory is removed")
		if n.shortestDelay > 0 {
			n.Fail(InUse, "the directory of %s is removed, though it should be kept for debugging", e.App)
		}
	case domain.HandOverApp:
		n.acting(e.Tenant, "hands over an application")
		n.takingFrom(e.App, "its directory is handed over")
	case domain.RemoveKeptApp:
		n.expiring(n.host.Find(func(f *host.File) bool { return f.Kind == host.Kept && f.App == e.App }), n.shortestDelay)
	case domain.HandOverLogs:
		n.acting(e.Tenant, "hands over logs")
		n.takingFrom(e.App, "its logs are handed over")
	case domain.RemoveLogs:
		n.takingFrom(e.App, "its logs are removed")
	case domain.AggregateLogs:
		n.aggregating(&e)
	}
}

// failed notes the failures that may end a container.
func (n *Node) failed(done domain.Done) {
	if done.Op != domain.OpLaunch && done.Op != domain.OpResetContainer && done.Op != domain.OpLookUpGroups {
		return
	}
	id, _ := done.Subject.Container()
	c := n.container(id)
	c.excuses |= launchFailed
	if done.FailedAs(domain.Shortage) || done.FailedAs(domain.Missing) {
		c.excuses |= nodeAborted
	}
}

func (n *Node) claiming(tenant domain.Tenant) {
	uid := tenant.UID
	user, claimed := n.host.Tenants[uid]
	switch {
	case !n.everInPool[uid]:
		n.Fail(Isolation, "uid %d is handed out, but is not in the pool", uid)
	case claimed && user != tenant.User:
		n.Fail(Isolation, "uid %d is handed to %s before it is scrubbed of %s", uid, tenant.User, user)
	}
	for _, f := range n.host.Files {
		if f.Owner.UID == uid && f.Owner.User != tenant.User {
			n.Fail(Isolation, "uid %d is handed to %s while it owns %s, which is %s's", uid, tenant.User, f, f.Owner.User)
		}
	}
}

// acting requires that work for a tenant falls between the claim and the scrub of its uid.
func (n *Node) acting(tenant domain.Tenant, what string) {
	if user, claimed := n.host.Tenants[tenant.UID]; tenant.UID != 0 && (!claimed || user != tenant.User) {
		n.Fail(Isolation, "the node %s for %s as uid %d, which %s does not hold", what, tenant.User, tenant.UID, tenant.User)
	}
}

func (n *Node) scrubbing(uid domain.UID) {
	for _, g := range n.host.Groups {
		if g.Tenant.UID == uid && n.isBusy(g) {
			n.Fail(InUse, "uid %d is scrubbed while %s has a process", uid, g.ID)
		}
	}
	for _, f := range n.host.Files {
		// What is in an application's directory shares its fate.
		if f.Owner.UID == uid && (f.Kind == host.AppDir || f.Kind == host.Logs) && !f.Stubborn && !n.isStuck(f.App) {
			n.Fail(InUse, "uid %d is scrubbed before the node has dealt with %s", uid, f)
		}
	}
}

func (n *Node) isStuck(app domain.AppID) bool {
	return n.host.Find(func(f *host.File) bool { return f.App == app && f.Kind != host.Logs && f.Stubborn }) != nil
}

func (n *Node) takingFrom(app domain.AppID, what string) {
	n.disturbing(func(entry domain.CacheEntry) bool { return entry.App == app && !entry.Staged() })
	if n.active[app] {
		n.Fail(InUse, "%s has not finished, but %s", app, what)
	}
	for _, g := range n.host.Groups {
		if g.ID.App() == app && n.isBusy(g) {
			n.Fail(InUse, "%s has a process in %s, but %s", app, g.ID, what)
		}
	}
}

// thinning lets an application lose its files early only if it writes much.
func (n *Node) thinning(thin *domain.ThinApp) {
	if thin.Shared && !n.writers[thin.App] {
		n.Fail(InUse, "%s loses its shared files, though it has filled nothing", thin.App)
	}
	for _, id := range thin.WorkDirs {
		if g := n.host.Group(id); g != nil && n.isBusy(g) {
			n.Fail(InUse, "the directory of %s is removed while it has a process", id)
		}
		if age := n.agenda.Now() - n.container(id).removed; !thin.Shared && age < n.shortestDelay {
			n.Fail(InUse, "the directory of %s is removed after %s, though it should be kept for debugging", id, age)
		}
	}
}

func (n *Node) expiring(f *host.File, retention time.Duration) {
	if f != nil && f.HandedOver > 0 && n.agenda.Now()-f.HandedOver < retention {
		n.Fail(InUse, "%s are removed after %s, before their retention ends", f, n.agenda.Now()-f.HandedOver)
	}
}

// Spawned judges a run's first moment. The spec, unless nil, has the resources of the program that runs.
func (n *Node) Spawned(g *host.Group, spec *domain.ContainerSpec, wasRevised bool) {
	c := n.container(g.ID)
	switch {
	case c.ran && !c.reported && !c.mayRunAgain():
		n.Fail(Once, "%s runs a second time", g.ID)
	case c.ranBefore && !n.clockIsWrong:
		n.Fail(Once, "%s runs a second time, after a lost store", g.ID)
	case c.reported:
		n.Fail(Once, "%s starts after it was reported complete", g.ID)
	case !c.owns(g.Secrets):
		n.Fail(Isolation, "%s is launched with another container's command and credentials", g.ID)
	case spec != nil && g.Tenant.User != spec.User:
		n.Fail(Isolation, "%s of %s runs as %s", g.ID, spec.User, g.Tenant.User)
	case spec != nil && wasRevised:
		n.linkedAfterRevisions(g, spec.Resources)
	case spec != nil && len(g.Links) != len(spec.Resources):
		n.Fail(InUse, "%s starts with %d of its %d resources", g.ID, len(g.Links), len(spec.Resources))
	case spec != nil:
		for i, link := range g.Links {
			n.linked(g, link, &spec.Resources[i])
		}
		n.distinct(g, spec.Resources)
	}
	c.termed = false
	n.tagged(c, g)
	n.rooted(g)
	if g.GPUs != nil {
		n.sharing(g)
	}
	n.logging(c)
	if c.course != nil {
		c.course.between = false
	}
	if c.ran, c.group, c.uses = true, g, max(c.uses, g.Program.Uses); g.IsOverLimit() || c.course != nil && c.course.least > 0 && c.uses > c.course.least {
		c.excuses |= overLimit
	}
	if rules := &n.config.Monitor; rules.LogsEvery > 0 && g.Program.Logs > rules.LogDirBytes {
		c.excuses |= overLogs
	}
	n.writing(c, g)
	if c.excuses&(appFinished|nodeAborted) == 0 {
		n.active[g.ID.App()] = true
		n.launchedWith(g.ID.App(), g.Secrets.Services)
	}
}

// writing notes the only reason for which a node may end a container over a disk: that its own application writes much.
func (n *Node) writing(c *container, g *host.Group) {
	app := g.ID.App()
	if g.Program.Fills > 0 && !n.config.Disks.Guard {
		n.ailed = true
	}
	if g.Program.Fills > 0 || g.Program.Writes.Bytes > 0 {
		n.writers[app] = true
	}
	if !n.writers[app] {
		return
	}
	c.excuses |= filled
	for _, other := range n.open {
		if other.id.App() == app {
			other.excuses |= filled
		}
	}
}

func (n *Node) isOverDiskLimit(id domain.ContainerID) bool {
	dir := n.host.Find(func(f *host.File) bool { return f.Kind == host.WorkDir && f.Container == id })
	return dir != nil && n.config.Disks.ContainerBytes > 0 && dir.Size.Bytes > n.config.Disks.ContainerBytes
}
