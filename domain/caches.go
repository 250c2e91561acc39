package domain

import (
	"container/list"

	"bobbin/domain/internal/cache"
)

// caches indexes the resources of all three visibilities.
type caches struct {
	byID    map[ResourceID]*resource
	offered map[cacheKey]*resource // fetching or ready
	// Application resources go with their application, so these two leave them out.
	bytes  int64      // of those that are ready
	unused *list.List // of *resource, the least recently used first
}

// cacheKey is equal for requests that may share a download.
type cacheKey struct {
	source     Source
	visibility Visibility
	user       string
	app        AppID
}

func newCaches() caches {
	return caches{byID: map[ResourceID]*resource{}, offered: map[cacheKey]*resource{}, unused: list.New()}
}

func keyOf(source Source, entry CacheEntry) cacheKey {
	return cacheKey{source: source, visibility: entry.Visibility, user: entry.Tenant.User, app: entry.App}
}

func (r *resource) isOffered() bool { return r.state == cache.Fetching || r.state == cache.Ready }

func (r *resource) isEvictable() bool {
	return r.state == cache.Ready && r.entry.Visibility != Application
}

// enrol files a resource where its state says that it belongs; withdraw undoes that.
func (cs *caches) enrol(r *resource) {
	if r.state != cache.Gone {
		cs.byID[r.entry.ID] = r
	}
	if r.isOffered() {
		cs.offered[keyOf(r.source, r.entry)] = r
	}
	if r.isEvictable() {
		cs.bytes += r.bytes
	}
}

func (cs *caches) withdraw(r *resource) {
	delete(cs.byID, r.entry.ID)
	if r.isOffered() {
		delete(cs.offered, keyOf(r.source, r.entry))
	}
	if r.isEvictable() {
		cs.bytes -= r.bytes
		cs.setUnused(r, false)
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

func (c *Core) evict() {
	for c.caches.bytes > c.config.CacheBytes && c.caches.unused.Len() > 0 {
		c.caches.unused.Front().Value.(*resource).discard(c, "the cache is full")
	}
}

// holdResources finds or starts a download for each of a container's requests.
func (c *Core) holdResources(t *task) {
	t.began = c.now
	for _, request := range t.spec.Resources {
		entry := scope(request.Visibility, t.app)
		r := c.caches.offered[keyOf(request.Source, entry)]
		if r == nil {
			c.node.stored.LastResource++
			c.touch(&c.node)
			entry.ID, entry.Disk, entry.Name = c.node.stored.LastResource, c.localDirs.next()[0], request.Source.Name()
			r = &resource{entry: entry, source: request.Source}
			if entry.Visibility != Public {
				r.credentials = t.launch
			}
			r.move(c, cache.Fetch, request.Source.String())
		}
		c.hold(t, r)
	}
}

// scope returns the part of an entry that says who may share it.
func scope(visibility Visibility, a *application) CacheEntry {
	switch {
	case visibility == Public:
		return CacheEntry{Visibility: Public}
	case visibility == Private && a.tenant.UID == 0:
		return CacheEntry{Visibility: Private, Tenant: a.tenant}
	default: // a PRIVATE cache would outlive the lease
		return CacheEntry{Visibility: Application, Tenant: a.tenant, App: a.id}
	}
}

func (c *Core) hold(t *task, r *resource) {
	switch {
	case r.holders.Has(t): // under a second name
	case r.state == cache.Fetching:
		t.missing++
	default:
		t.localization.CachedFiles++
		t.localization.CachedBytes += r.bytes
	}
	t.resources = append(t.resources, r)
	r.holders.Add(t)
	c.caches.setUnused(r, false)
}

func (c *Core) releaseResources(t *task) {
	for _, r := range t.resources {
		r.holders.Remove(t)
		c.wake(r)
	}
	t.resources = nil
}
