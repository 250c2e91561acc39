package domain

import (
	"container/list"
	"fmt"
	"slices"

	"bobbin/domain/internal/cache"
	"bobbin/domain/internal/set"
)

// resource is one download, shared by all containers that may see it.
type resource struct {
	work
	state       cache.State
	entry       CacheEntry
	source      Source
	bytes       int64
	credentials LaunchHandle // of the container that asked first
	holders     set.Set[*task]
	unused      *list.Element // its place in the eviction order, if it has one
}

// taskFetch is answered by [Fetched], not [Finished].
const taskFetch Task = "fetch"

func (r *resource) subject() Subject { return r.entry.ID.Subject() }

func (r *resource) move(c *Core, trigger cache.Trigger, detail string) {
	c.caches.withdraw(r)
	move(c, r, cache.Lifecycle, &r.state, trigger, detail)
	r.enrol(c)
}

func (r *resource) enrol(c *Core) {
	c.caches.enrol(r)
	if a := c.apps[r.entry.App]; r.entry.Visibility == Application && a != nil {
		if r.state == cache.Gone {
			a.resources.Remove(r)
			c.wake(a)
		} else {
			a.resources.Add(r)
		}
	}
}

func (r *resource) act(c *Core) {
	switch held := r.holders.Len() > 0; r.state {
	case cache.Fetching:
		if !held {
			r.discard(c, "no container waits for it")
		} else if r.idle() {
			c.begin(r, taskFetch, Fetch{Entry: r.entry, Source: r.source, Credentials: r.credentials})
		}
	case cache.Ready:
		c.caches.setUnused(r, !held)
		c.evict()
	case cache.Stale:
		if !held && r.idle() {
			r.move(c, cache.Remove, "")
		}
	case cache.Removing:
		if r.idle() {
			c.begin(r, TaskRemoveResource, RemoveResource{Entry: r.entry})
		}
	}
}

// discard stops offering a resource. Those who hold it keep it.
func (r *resource) discard(c *Core, why string) {
	if r.state >= cache.Stale {
		return
	}
	if r.running == taskFetch {
		c.do(CancelFetch{Resource: r.entry.ID})
	}
	r.move(c, cache.Discard, why)
}

func (c *Core) fetched(event Fetched) {
	r := c.caches.byID[event.Resource]
	if r == nil || r.running != taskFetch {
		return
	}
	r.running = ""
	c.wake(r)
	switch {
	case r.state != cache.Fetching: // cancelled
	case event.Err != "":
		why := fmt.Sprintf("Could not fetch %s: %s", r.source, event.Err)
		r.move(c, cache.Fail, why)
		for _, t := range slices.Clone(r.holders.Items()) {
			t.kill(c, ExitInvalid, why)
		}
	default:
		r.bytes = event.Download.Bytes
		r.move(c, cache.Fetched, "")
		for _, t := range r.holders.Items() {
			t.missing--
			t.localization.FetchedFiles++
			t.localization.FetchedBytes += r.bytes
			c.wake(t)
		}
	}
}

func (r *resource) finished(c *Core, err string) {
	if c.cleanedUp(r, err, r.entry.Tenant.UID) {
		r.move(c, cache.Removed, err)
	}
}

func (*resource) timeUp(*Core) {}

func (r *resource) record() Record {
	if r.state == cache.Gone {
		return nil
	}
	return ResourceRecord{Entry: r.entry, State: cache.Lifecycle.States[r.state], Source: r.source, Bytes: r.bytes}
}

func (r ResourceRecord) entity(state cache.State) *resource {
	return &resource{state: state, entry: r.Entry, source: r.Source, bytes: r.Bytes}
}
