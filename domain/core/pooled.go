package core

import (
	"cmp"
	"slices"

	"bobbin/domain"
	"bobbin/domain/tags"
)

// A pooled entry outlives its submitter's leases. Since no job can change it, it also serves each other source of theirs
// that turns out to have the same content. That source is then its alias, and the entry is the new download's twin.

const (
	// mostKnown bounds the contents that a download is compared with.
	mostKnown = 64
	// mostAliases outlast the jobs that one submitter runs at a time. A forgotten one costs a download.
	mostAliases = 32
)

func (c *Core) poolsCaches() bool { return c.caches.canPool && c.pool.enabled() }

func (r *resource) leaseHolder() holder {
	return holder{app: r.Asker, purpose: forDownload, download: r.entry.ID}
}

// holdLease keeps the uid for a download, which may go on after the application that has asked for it.
func (r *resource) holdLease(c *Core) { c.pool.byUID[r.As].holders.Add(r.leaseHolder()) }

func (r *resource) releaseLease(c *Core) {
	if r.As != 0 && r.state != domain.ResourceFetching && !r.awaits(domain.OpFetch) {
		l := c.pool.byUID[r.As]
		l.holders.Remove(r.leaseHolder())
		r.As = 0
		c.wake(l)
	}
}

// kinKey is equal for entries that could be twins.
type kinKey struct {
	user string
	tag  tags.Tag
	// name is empty for an archive. A file keeps its own, which a job may go by.
	name string
}

func (r *resource) kinKey() kinKey {
	key := kinKey{user: r.entry.Tenant.User, tag: r.tag}
	if r.source.Type != domain.Archive {
		key.name = r.entry.Name
	}
	return key
}

func (cs *caches) setKin(r *resource, listed bool) {
	key := r.kinKey()
	if listed {
		cs.kin[key] = append(cs.kin[key], r)
		return
	}
	if cs.kin[key] = slices.DeleteFunc(cs.kin[key], func(other *resource) bool { return other == r }); len(cs.kin[key]) == 0 {
		delete(cs.kin, key)
	}
	for len(r.aliases) > 0 {
		cs.dropAlias(r, r.aliases[0])
	}
}

func (r *resource) keyFor(source domain.Source) cacheKey { return keyOf(source, r.entry, r.tag, false) }

func (cs *caches) addAlias(r *resource, source domain.Source) {
	if former := cs.aliased[r.keyFor(source)]; former != nil {
		cs.dropAlias(former, source)
	}
	if len(r.aliases) == mostAliases {
		cs.dropAlias(r, r.aliases[0])
	}
	r.aliases, cs.aliased[r.keyFor(source)] = append(r.aliases, source), r
}

func (cs *caches) dropAlias(r *resource, source domain.Source) {
	delete(cs.aliased, r.keyFor(source))
	r.aliases = slices.DeleteFunc(r.aliases, func(other domain.Source) bool { return other == source })
}

// findByAlias returns a pooled entry that has a request's content, or nil.
func (c *Core) findByAlias(request *domain.ResourceRequest, ct *container) *resource {
	if len(c.caches.aliased) == 0 {
		return nil
	}
	r := c.caches.aliased[keyOf(request.Source, c.scope(request.Visibility, request.Upload, ct.app), ct.tag, false)]
	if r == nil || !ct.mayTake(r, request.Source) {
		return nil
	}
	return r
}

// mayTake reports whether an entry can stand for a source. It never stands for two in one container, which may change one and not the other.
func (ct *container) mayTake(twin *resource, source domain.Source) bool {
	for i := range ct.spec.Resources {
		other := &ct.spec.Resources[i].Source
		if (*other == twin.source || i < len(ct.resources) && ct.resources[i] == twin) && *other != source {
			return false
		}
	}
	return ct.state == domain.ContainerLocalizing
}

// possibleTwins returns the entries that all who wait for a download could take in its place, the most recently used first.
func (c *Core) possibleTwins(r *resource) []*resource {
	if !r.entry.Pooled {
		return nil
	}
	kin := slices.Clone(c.caches.kin[r.kinKey()])
	slices.SortFunc(kin, func(a, b *resource) int { return cmp.Or(b.used.Compare(a.used), cmp.Compare(b.entry.ID, a.entry.ID)) })
	return slices.DeleteFunc(kin[:min(len(kin), mostKnown)], func(twin *resource) bool {
		return slices.ContainsFunc(r.holders.Items(), func(ct *container) bool { return !ct.mayTake(twin, r.source) })
	})
}

// twinOf returns nil if a download that has come is the first of its content.
func (c *Core) twinOf(r *resource, content domain.Content) *resource {
	for _, twin := range c.possibleTwins(r) {
		if twin.content == content {
			return twin
		}
	}
	return nil
}

// yieldTo hands a download's holders and its source over to its twin.
func (r *resource) yieldTo(c *Core, twin *resource) {
	for _, ct := range slices.Clone(r.holders.Items()) {
		for at := slices.Index(ct.resources, r); at >= 0; at = slices.Index(ct.resources, r) {
			ct.resources[at] = twin
		}
		r.holders.Remove(ct)
		twin.addHolder(c, ct)
	}
	r.discard(c, "it has the content of "+twin.subject().String())
	c.caches.addAlias(twin, r.source)
	twin.used = c.now
	c.touch(twin)
}

// startOver is for a download that has left its entry empty for a twin's sake, and has lost that meanwhile.
func (r *resource) startOver(c *Core) {
	r.discard(c, "the entry with its content cannot serve any more")
	for _, ct := range slices.Clone(r.holders.Items()) {
		if ct.state == domain.ContainerLocalizing {
			ct.holdAnew(c)
		} else {
			ct.releaseComing(c)
			c.wake(ct)
		}
	}
}
