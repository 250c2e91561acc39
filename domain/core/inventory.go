package core

import (
	"cmp"
	"slices"

	"bobbin/domain"
)

func standing[S domain.State](w *work, state S) domain.Standing[S] {
	return domain.Standing[S]{State: state, Doing: w.doing(), Failures: w.failures}
}

// Inspect describes the core. The result shares nothing with it that could change.
func (c *Core) Inspect() domain.Inventory {
	inventory := domain.Inventory{
		Capacity: c.node.capacity,
		Ends:     c.ends,
		Node:     standing(&c.node.work, c.node.state),
		Health:   *cmp.Or(c.health.verdict, &domain.Health{}), Labels: c.node.labels.Labels, LabelProblem: c.node.labels.Problem,
		Leases:     project(inOrder(c.pool.byUID), (*lease).info),
		Free:       slices.Clone(c.pool.free),
		Queue:      project(c.pool.queue, (*application).key),
		Apps:       project(inOrder(c.apps), (*application).info),
		Containers: project(inOrder(c.containers), (*container).info),
		Resources:  project(inOrder(c.caches.byID), (*resource).info),
		Disks:      project(c.disks, (*disk).info),
		Counts:     cloneCounts(&c.counts),
		TagProblem: c.tagging.File.Problem,
		GPUs:       c.gpuInventory(),
	}
	for _, d := range c.disks {
		inventory.Weights = append(inventory.Weights, d.scale.Weights...)
	}
	if file := c.tagging.File; file.Version != "" {
		inventory.Tags = &file.Mapping // a reload replaces its rules, and changes none
	}
	return inventory
}

func (l *lease) info() domain.LeaseInfo {
	holders := project(l.holders.Items(), func(h holder) domain.Holder { return domain.Holder{App: h.app, Purpose: string(h.purpose)} })
	slices.SortFunc(holders, func(a, b domain.Holder) int { return cmp.Or(a.App.Compare(b.App), cmp.Compare(a.Purpose, b.Purpose)) })
	return domain.LeaseInfo{
		Standing: standing(&l.work, l.state), Tenant: l.tenant, Since: l.since, Leased: l.leased,
		Holders: holders, Problem: l.problem, Retired: l.retired,
	}
}

func (a *application) info() domain.AppInfo {
	info := domain.AppInfo{Standing: standing(&a.work, a.state), ID: a.id, Tenant: a.tenant}
	if a.logs.Status != "" {
		info.Logs = a.logReport()
	}
	return info
}

func (ct *container) info() domain.ContainerInfo {
	info := domain.ContainerInfo{
		Standing: standing(&ct.work, ct.state), ID: ct.id(), Tenant: domain.Tenant{User: ct.spec.User},
		Capacity: ct.spec.Capacity, Outcome: ct.outcome, Tag: ct.tag, Resources: project(slices.Concat(ct.resources, ct.pulled), (*resource).id),
		Created: ct.spec.Created, Master: ct.spec.Master, Opportunistic: ct.spec.Opportunistic, Complete: ct.state.Complete(),
		GPUs: ct.gpus(),
	}
	if ct.app != nil {
		info.Tenant.UID = ct.app.tenant.UID
	}
	return info
}

func (r *resource) info() domain.ResourceInfo {
	return domain.ResourceInfo{
		Standing: standing(&r.work, r.state), Entry: r.entry, Source: r.source, Bytes: r.bytes,
		Holders: project(r.holders.Items(), (*container).id),
	}
}

func (d *disk) info() domain.DiskInfo {
	return domain.DiskInfo{Standing: standing(&d.work, d.state), Dir: d.dir, Local: d.local, Logs: d.logs, Fault: d.Fault}
}
