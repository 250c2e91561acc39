package core

import (
	"time"

	"bobbin/domain"
)

// useResolution bounds how often the use of an entry is written down, which only orders eviction after a restart.
const useResolution = time.Minute

// rest files a ready resource in the eviction order, or takes it out.
func (r *resource) rest(c *Core) {
	unused := r.holders.Len() == 0
	if unused && r.isEvictable() && r.unused == nil && r.WasHeld && c.now.Sub(r.used).Abs() >= useResolution {
		r.used = c.now
		c.touch(r)
	}
	c.caches.setUnused(r, unused)
	if d := c.localDisk(r.entry.Disk); unused && r.unused != nil && d != nil && d.Headroom < 0 {
		d.suspect(c)
	}
	switch cs := &c.caches; {
	case cs.bytes <= c.cacheLimit() || cs.unused.Len() == 0:
	case c.config.EvictEvery == 0 || c.isStalled():
		c.evict()
	case cs.timer == 0:
		cs.timer = c.setTimer(domain.Subject{}, c.config.EvictEvery)
	}
}

// cacheLimit is nothing while the store cannot be written, since the caches may have the room that it lacks.
func (c *Core) cacheLimit() int64 {
	if c.isStalled() {
		return 0
	}
	return c.config.CacheBytes
}

// evict brings the caches down to their size, as far as nothing holds them.
func (c *Core) evict() {
	c.caches.timer = 0
	for c.caches.bytes > c.cacheLimit() && c.caches.unused.Len() > 0 {
		c.evictOne(c.caches.unused.Front().Value.(*resource), "the cache is full")
	}
}

// evictFrom frees bytes on one disk, counting those that are on their way out already.
func (c *Core) evictFrom(dir string, bytes int64) {
	for next := c.caches.unused.Front(); next != nil && c.caches.leaving[dir] < bytes; {
		r := next.Value.(*resource)
		next = next.Next()
		if r.entry.Disk == dir {
			c.evictOne(r, "its disk is short of room")
		}
	}
}

// evictOne gives up a resource for want of room.
func (c *Core) evictOne(r *resource, why string) {
	cc := &c.counts
	cc.Evictions, cc.BeforeEviction = cc.Evictions+1, c.caches.bytes
	if r.entry.Visibility == domain.Public {
		cc.EvictedPublic += r.bytes
	} else {
		cc.EvictedPrivate += r.bytes
	}
	r.discard(c, why)
}
