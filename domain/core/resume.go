package core

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"bobbin/domain"
	"bobbin/domain/internal/set"
)

// resumption builds a core from an image, and notes the first thing that is wrong with that.
type resumption struct {
	*Core
	err error
}

// Resume returns a core that goes on from a snapshot.
func Resume(snapshot *Snapshot) (*Core, error) {
	im := &snapshot.image
	if uint(im.NextLocal) >= uint(len(im.Config.LocalDirs)) || uint(im.NextLogs) >= uint(len(im.Config.LogDirs)) {
		return nil, errors.New("the snapshot lacks its directories")
	}
	r := &resumption{Core: New(im.Config)}
	if len(im.Disks) != len(r.disks) || len(im.Probes) != len(r.probes) {
		return nil, errors.New("the snapshot lacks its disks or probes")
	}
	for i, each := range im.Probes {
		p := r.probes[i]
		p.work, p.due, p.known, p.finding = each.work(), each.Due, each.Answered, each.Finding
	}
	if r.health.verdict = im.Health; im.Health != nil && im.Health.Unhealthy {
		r.health.state = domain.Unhealthy
	}
	r.health.storeFault = im.StoreFault
	r.pool.free, r.lastHandle, r.lastTimer = slices.Clone(im.Free), im.LastHandle, im.LastTimer
	r.localDirs.first, r.logDirs.first, r.caches.timer = im.NextLocal, im.NextLogs, im.EvictionTimer
	r.tagging, r.monitor, r.fillers = im.Tagging, im.Monitor, im.Fillers
	r.build(im)
	r.link(im)
	for _, e := range r.woken { // the original had nothing left to do
		e.progress().woken = false
	}
	r.woken = nil
	return r.Core, r.err
}

func (w workImage) work() work {
	return work{flight: slices.Clone(w.Calls), timer: w.Timer, failures: w.Failures}
}

// named looks entities up by id, leaving out those that the image lacks.
func named[K comparable, E any](r *resumption, entities map[K]*E, ids []K) []*E {
	var found []*E
	for _, id := range ids {
		if e := entities[id]; e != nil {
			found = append(found, e)
		} else {
			r.err = cmp.Or(r.err, fmt.Errorf("the snapshot refers to %v, which it lacks", id))
		}
	}
	return found
}

func setOf[T comparable](items []T) (s set.Set[T]) {
	for _, item := range items {
		s.Add(item)
	}
	return s
}

func (r *resumption) build(im *image) {
	for _, each := range im.Retired {
		r.bury(each.Record).work = each.work()
	}
	for _, each := range im.Leases {
		l := leaseFrom(each.Record)
		l.work, l.strikes, l.retired = each.work(), each.Strikes, each.Retired
		r.pool.enrol(l)
	}
	for _, each := range im.Apps {
		a := appFrom(each.Record)
		a.work, a.shipment, a.turnedAway = each.work(), each.Shipment, each.TurnedAway
		a.surplus = surplus{WorkDirs: slices.Clip(each.Surplus.WorkDirs), Blamed: each.Surplus.Blamed}
		for _, record := range each.Entries {
			a.entries.put(record)
		}
		r.file(a)
		a.enrol(r.Core)
	}
	for _, each := range im.Resources {
		entry := resourceFrom(each.Record)
		entry.work, entry.credentials, entry.asker = each.work(), each.Credentials, each.For
		entry.failure, entry.blameless, entry.wasHeld, entry.upload = each.Failure, each.Blameless, each.WasHeld, each.Upload
		r.caches.refile(entry, filing{})
	}
	for _, each := range im.Containers {
		if each.Record.Spec == nil {
			r.err = errors.New("the snapshot has a container without a spec")
			continue
		}
		ct := containerFrom(each.Record)
		ct.work, ct.resources, ct.missing = each.work(), named(r, r.caches.byID, each.Record.Resources), each.Missing
		ct.refetches, ct.began, ct.localization, ct.deferred = each.Refetches, each.Began, each.Localization, slices.Clone(each.Deferred)
		ct.delivered, ct.acknowledged, ct.cpu = each.Delivered, each.Acknowledged, each.CPU
		ct.coming, ct.linking, ct.unsized, ct.cleared = named(r, r.caches.byID, each.Coming), each.Linking, each.Unsized, each.Cleared
		ct.terminated, r.containers[ct.subject()] = each.Terminated, ct
	}
}

// link fills the sets, in their original order.
func (r *resumption) link(im *image) {
	containers := func(ids []domain.ContainerID) []*container {
		return named(r, r.containers, project(ids, domain.ContainerID.Subject))
	}
	apps := maps.Clone(r.apps)
	maps.Copy(apps, r.departed)
	for _, each := range im.Apps {
		a := apps[each.Record.ID]
		a.occupants, a.done = setOf(containers(each.Occupants)), setOf(containers(each.Done))
		a.resources = setOf(named(r, r.caches.byID, each.Resources))
		for _, ct := range slices.Concat(a.occupants.Items(), a.done.Items()) {
			ct.app = a
		}
	}
	for _, each := range im.Resources {
		for _, entry := range named(r, r.caches.byID, []domain.ResourceID{each.Record.Entry.ID}) {
			entry.holders = setOf(containers(each.Holders))
		}
	}
	for _, entry := range named(r, r.caches.byID, im.Unused) {
		r.caches.setUnused(entry, true)
	}
	for i, each := range im.Disks {
		d := r.disks[i]
		d.work, d.state, d.due, d.headroom = each.work(), each.State, each.Due, each.Headroom
		d.doubted, d.fault, d.judged, d.scale = named(r, r.caches.byID, each.Doubted), each.Fault, each.Judged, each.Scale
	}
	r.pool.queue = named(r, r.apps, im.Queue)
	n := &im.Node
	r.node = node{
		work: n.work(), state: n.State, stored: n.Record, capacity: n.Capacity,
		admitted: n.Admitted, managerID: n.ManagerID, responseID: n.ResponseID,
		live: setOf(containers(n.Live)), owed: setOf(containers(n.Owed)), sent: containers(n.Sent), news: n.News,
		stopping: n.Stopping, stopTimer: n.StopTimer, dismissal: n.Dismissal,
		untold: setOf(named(r, apps, n.Untold)), uploading: setOf(named(r, r.apps, n.Uploading)),
		contenders: setOf(containers(n.Contenders)), labels: n.Labels, grown: slices.Clone(n.Grown), grownSent: min(n.GrownSent, len(n.Grown)),
		heeded: n.Heeded, wasUnhealthy: n.WasUnhealthy,
	}
}
