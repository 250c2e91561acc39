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
		r.probes[i].work = each.work()
		r.probes[i].probeFacts = each.probeFacts
	}
	r.health.verdict = im.Health
	if im.Health != nil && im.Health.Unhealthy {
		r.health.state = domain.Unhealthy
	}
	r.health.storeFault = im.StoreFault
	r.pool.free = slices.Clone(im.Free)
	r.lastHandle = im.LastHandle
	r.lastTimer = im.LastTimer
	r.localDirs.first = im.NextLocal
	r.logDirs.first = im.NextLogs
	r.caches.timer = im.EvictionTimer
	r.caches.accepted = slices.Clone(im.Accepted)
	r.caches.canPool = im.CanPool
	r.tagging = im.Tagging
	r.monitor = im.Monitor
	r.fillers = im.Fillers
	r.gpus.gpuMemory = im.GPUs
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
		l.work = each.work()
		l.strikes = each.Strikes
		l.retired = each.Retired
		r.pool.reindex(l)
	}
	for _, each := range im.Apps {
		a := appFrom(each.Record)
		a.work = each.work()
		a.logUpload = each.Shipment
		a.turnedAway = each.TurnedAway
		a.surplus = surplus{WorkDirs: slices.Clip(each.Surplus.WorkDirs), Blamed: each.Surplus.Blamed}
		for _, record := range each.Entries {
			a.entries.put(record)
		}
		r.file(a)
		a.reindex(r.Core)
	}
	for _, each := range im.Resources {
		entry := resourceFrom(each.Record)
		entry.work = each.work()
		entry.resourceFacts = each.resourceFacts
		entry.upload = each.Upload
		r.caches.refile(entry, filing{})
		for _, source := range each.Aliases {
			r.caches.addAlias(entry, source)
		}
		if entry.As != 0 && len(named(r, r.pool.byUID, []domain.UID{entry.As})) > 0 {
			entry.holdLease(r.Core)
		}
	}
	for _, each := range im.Containers {
		if each.Record.Spec == nil {
			r.err = errors.New("the snapshot has a container without a spec")
			continue
		}
		ct := containerFrom(each.Record)
		ct.work = each.work()
		ct.resources = named(r, r.caches.byID, each.Record.Resources)
		ct.pulled = named(r, r.caches.byID, each.Record.Pulled)
		ct.coming = named(r, r.caches.byID, each.Coming)
		ct.containerFacts = each.containerFacts
		ct.Deferred = slices.Clone(each.Deferred)
		ct.run = each.run
		ct.tag = each.Record.Tag
		if each.AwaitsGPUs {
			ct.claim = &gpuClaim{}
		}
		if ct.claim != nil {
			r.gpus.claimants.Add(ct)
		}
		r.containers[ct.subject()] = ct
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
		d.work = each.work()
		d.state = each.State
		d.diskFacts = each.diskFacts
		d.doubted = named(r, r.caches.byID, each.Doubted)
		d.scale = each.Scale
	}
	r.pool.queue = named(r, r.apps, im.Queue)
	n := &im.Node
	r.node = node{
		work: n.work(), nodeFacts: n.nodeFacts, state: n.State, stored: n.Record, capacity: n.Capacity,
		live: setOf(containers(n.Live)), owed: setOf(containers(n.Owed)), sent: containers(n.Sent),
		unreportedLogs: setOf(named(r, apps, n.Untold)), uploading: setOf(named(r, r.apps, n.Uploading)),
		contenders: setOf(containers(n.Contenders)), labels: n.Labels, grown: slices.Clone(n.Grown), grownSent: min(n.GrownSent, len(n.Grown)),
	}
}
