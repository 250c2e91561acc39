package core

import (
	"container/list"

	"bobbin/domain"
	"bobbin/domain/tags"
)

// caches indexes the resources of all three visibilities, and the staged ones.
type caches struct {
	byID    map[domain.ResourceID]*resource
	offered map[cacheKey]*resource // fetching or whole
	leaving map[string]int64       // bytes that have been given up and not yet removed, by disk
	// What goes with its application is left out of the rest.
	bytes   int64      // of those that are whole
	unused  *list.List // of *resource, the least recently used first
	shelves map[shelfKey]int
	timer   uint64 // of the next eviction, if one is due

	accepted []acceptance // the oldest first

	canPool bool
	kin     map[kinKey][]*resource // the pooled ones whose content is known
	aliased map[cacheKey]*resource
}

// cacheKey is equal for requests that may share a download.
type cacheKey struct {
	source     domain.Source
	visibility domain.Visibility
	user       string
	app        domain.AppID
	tag        tags.Tag // or a cache would hand out what a firewall withholds
	marked     bool
}

// shelfKey names one directory of entries.
type shelfKey struct {
	disk, user string
	shelf      domain.Shelf
}

func newCaches() caches {
	return caches{
		byID: map[domain.ResourceID]*resource{}, offered: map[cacheKey]*resource{}, leaving: map[string]int64{},
		unused: list.New(), shelves: map[shelfKey]int{}, kin: map[kinKey][]*resource{}, aliased: map[cacheKey]*resource{},
	}
}

func keyOf(source domain.Source, entry domain.CacheEntry, tag tags.Tag, marked bool) cacheKey {
	if source.Type.IsPart() { // each holder has had its manifest under its own tag
		tag = 0
	}
	return cacheKey{source: source, visibility: entry.Visibility, user: entry.Tenant.User, app: entry.App, tag: tag, marked: marked}
}

func shelfKeyOf(e *domain.CacheEntry) shelfKey {
	return shelfKey{disk: e.Disk, user: e.Tenant.User, shelf: e.Shelf}
}

func (r *resource) isOffered() bool {
	return r.state >= domain.ResourceFetching && r.state < domain.ResourceStale
}

func (r *resource) isEvictable() bool {
	return r.state >= domain.ResourceReady && r.state < domain.ResourceStale && r.entry.OutlivesApps()
}

// filing is where a resource's state says that it belongs, and with how many bytes. The zero value is nowhere.
type filing struct {
	known, offered, digested bool
	leaving, cached          int64
}

func (r *resource) filing() filing {
	f := filing{known: r.state != domain.ResourceNew && r.state != domain.ResourceGone, offered: r.isOffered()}
	if r.isEvictable() {
		f.cached, f.digested = r.bytes, r.content.Digest != ""
	} else if f.known && !f.offered {
		f.leaving = r.bytes
	}
	return f
}

// refile changes only the indexes that a transition concerns, since their keys are large.
func (cs *caches) refile(r *resource, was filing) {
	is := r.filing()
	if is.known != was.known {
		cs.setKnown(r, is.known)
	}
	if is.offered && !was.offered {
		cs.offered[keyOf(r.source, r.entry, r.tag, r.marked)] = r
	} else if was.offered && !is.offered {
		delete(cs.offered, keyOf(r.source, r.entry, r.tag, r.marked))
	}
	if is.digested != was.digested {
		cs.setKin(r, is.digested)
	}
	if is.leaving != was.leaving {
		cs.leaving[r.entry.Disk] += is.leaving - was.leaving
	}
	cs.bytes += is.cached - was.cached
	cs.setUnused(r, false)
}

func (cs *caches) setKnown(r *resource, known bool) {
	change := 1
	if known {
		cs.byID[r.entry.ID] = r
	} else {
		delete(cs.byID, r.entry.ID)
		change = -1
	}
	if key := shelfKeyOf(&r.entry); r.entry.OutlivesApps() {
		cs.shelves[key] += change
		if cs.shelves[key] == 0 {
			delete(cs.shelves, key)
		}
	}
}

func (cs *caches) setUnused(r *resource, unused bool) {
	switch {
	case unused && r.unused == nil && r.isEvictable():
		r.unused = cs.unused.PushBack(r)
	case !unused && r.unused != nil:
		cs.unused.Remove(r.unused)
		r.unused = nil
	}
}

// shelfFor returns the first shelf that has room for a new entry beside its subdirectories.
func (cs *caches) shelfFor(entry domain.CacheEntry, limit int) domain.Shelf {
	key := shelfKeyOf(&entry)
	for limit > 0 && entry.OutlivesApps() && cs.shelves[key] >= max(limit-domain.ShelvesPerShelf, 1) {
		key.shelf++
	}
	return key.shelf
}

// placeOf leaves out what a survey does not tell.
func placeOf(e *domain.CacheEntry) domain.CacheEntry {
	place := *e
	place.Name = ""
	return place
}
