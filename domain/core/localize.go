package core

import (
	"fmt"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/internal/set"
)

// maxRefetches is how often a container starts its downloads over because of a disk.
const maxRefetches = 3

func (ct *container) localize(c *Core) {
	if !ct.chooseTag(c) {
		return
	}
	if ct.resources == nil && ct.pulled == nil {
		ct.Began = c.now
		c.holdResources(ct)
	}
	if ct.spec.Image != nil {
		ct.gatherImage(c)
	}
	if !ct.hasGPUs(c) || ct.Missing > 0 {
		return
	}
	ct.Localization.Took = c.now.Sub(ct.Began)
	if ct.tag == 0 {
		ct.move(c, onLaunch, "")
	} else {
		ct.move(c, onLaunch, "tag "+ct.tag.String())
	}
}

// holdResources finds or starts a download for each of a container's requests.
func (c *Core) holdResources(ct *container) {
	uploads := c.uploadsOf(ct.spec)
	for _, request := range ct.spec.Resources {
		request.Upload = uploads[shareable{request.Source, request.Visibility}]
		r := c.findResource(&request, ct)
		if r == nil {
			r = c.findByAlias(&request, ct)
		}
		if r == nil {
			r = c.newResource(&request, ct, ct.launch)
		} else if !r.holders.Has(ct) {
			c.counts.Hits++
		}
		c.hold(ct, r)
		if request.Upload {
			r.askUpload(c, ct.app.id)
		}
	}
}

// findResource returns a download that serves a request, or nil.
func (c *Core) findResource(request *domain.ResourceRequest, ct *container) *resource {
	if c.config.SharedCache.Enabled {
		if r := c.caches.offered[keyOf(request.Source, c.scope(request.Visibility, true, ct.app), ct.tag, true)]; r != nil {
			return r
		}
	}
	// Any other has lost its archive, or never knew whose its source was.
	if !request.Upload || request.Visibility == domain.Public && request.Source.Type == domain.File {
		return c.caches.offered[keyOf(request.Source, c.scope(request.Visibility, false, ct.app), ct.tag, false)]
	}
	return nil
}

func (c *Core) newResource(request *domain.ResourceRequest, ct *container, credentials domain.LaunchHandle) *resource {
	c.node.stored.LastResource++
	c.touch(&c.node)
	entry := c.scope(request.Visibility, request.Upload, ct.app)
	entry.ID, entry.Name = c.node.stored.LastResource, request.Source.Name()
	entry.Disk = ct.diskForDownload(c)
	entry.Shelf = c.caches.shelfFor(entry, c.config.FilesPerDirectory)
	r := &resource{entry: entry, source: request.Source, tag: ct.tag, marked: request.Upload}
	if entry.Visibility != domain.Public {
		r.Credentials, r.Asker = credentials, ct.app.id
	}
	if entry.Pooled {
		r.As = ct.app.tenant.UID
		r.holdLease(c)
	}
	r.move(c, onFetch, request.Source.String())
	if ct.Refetches > 0 && (c.localDisk(entry.Disk).state != domain.DiskSound || c.expectsRoom(entry.Disk)) {
		c.sleep(r, time.Duration(ct.Refetches)*time.Second) // for evictions to make room
	}
	return r
}

// scope returns the part of an entry that says who may share it.
func (c *Core) scope(visibility domain.Visibility, upload bool, a *application) domain.CacheEntry {
	switch {
	case visibility == domain.Public && upload:
		return domain.CacheEntry{Visibility: domain.Public, App: a.id}
	case visibility == domain.Public:
		return domain.CacheEntry{Visibility: domain.Public}
	case visibility == domain.Private && a.tenant.UID == 0 && !a.formerAccount && !upload:
		return domain.CacheEntry{Visibility: domain.Private, Tenant: a.tenant}
	case visibility == domain.Private && a.tenant.UID != 0 && c.poolsCaches() && !upload:
		return domain.CacheEntry{Visibility: domain.Private, Tenant: domain.Tenant{User: a.tenant.User}, Pooled: true}
	default: // a PRIVATE cache would go with the lease, or be another account's
		return domain.CacheEntry{Visibility: domain.Application, Tenant: a.tenant, App: a.id}
	}
}

func (c *Core) hold(ct *container, r *resource) {
	ct.resources = append(ct.resources, r)
	ct.joinHolders(c, r)
}

// joinHolders makes the container a holder of a download, and counts that as missing or as cached.
func (ct *container) joinHolders(c *Core, r *resource) {
	switch {
	case r.holders.Has(ct): // under a second name
	case r.state == domain.ResourceFetching:
		ct.Missing++
	default:
		ct.Localization.CachedFiles++
		ct.Localization.CachedBytes += r.bytes
	}
	r.addHolder(c, ct)
}

func (r *resource) addHolder(c *Core, ct *container) {
	r.holders.Add(ct)
	r.WasHeld = true
	c.caches.setUnused(r, false)
}

func (c *Core) releaseResources(ct *container) {
	held := append(slices.Clip(ct.resources), ct.pulled...)
	ct.resources, ct.pulled = nil, nil
	ct.release(c, held)
}

// release lets go of those downloads that the container does not need for something else.
func (ct *container) release(c *Core, resources []*resource) {
	var needed set.Set[*resource]
	for _, r := range slices.Concat(ct.resources, ct.coming, ct.pulled) {
		needed.Add(r)
	}
	for _, r := range resources {
		if !needed.Has(r) {
			r.holders.Remove(ct)
			c.wake(r)
		}
	}
}

// loseDownload tells a container that one of its resources is no good. One that is past localizing keeps what it has.
func (ct *container) loseDownload(c *Core, status domain.ExitStatus, why string, hope bool) {
	switch {
	case ct.state != domain.ContainerLocalizing:
		c.wake(ct)
	case hope && ct.Refetches < maxRefetches:
		ct.localizeAgain(c)
	default:
		fallsBack := ct.fallBack(c)
		for i, r := range ct.resources {
			if r.state >= domain.ResourceStale {
				ct.noteFailure(c, ct.spec.Resources[i].Link, r.whyLost())
			}
		}
		if fallsBack {
			ct.move(c, onFail, why)
			c.releaseResources(ct)
		} else {
			ct.kill(c, status, why)
		}
	}
}

func (ct *container) localizeAgain(c *Core) {
	ct.Refetches++
	ct.holdAnew(c)
}

// holdAnew does so within the step, so that the downloads which are sound carry on.
func (ct *container) holdAnew(c *Core) {
	c.releaseResources(ct)
	ct.Missing, ct.Localization = 0, domain.Localization{}
	ct.Began = c.now
	if ct.chooseTag(c) {
		c.holdResources(ct)
	}
	c.wake(ct)
}

func (ct *container) refused(c *Core, missing []domain.ResourceID) {
	why := "a download has gone from its disk"
	for _, id := range missing {
		if r := c.caches.byID[id]; r != nil {
			why = fmt.Sprintf("the download of %s has gone from %s", r.source, r.entry.Disk)
			r.lose(c, why)
		}
	}
	if ct.state == domain.ContainerLaunching && ct.Refetches < maxRefetches {
		ct.touched = true
		ct.move(c, onRefuse, why)
		ct.localizeAgain(c)
	} else if ct.state == domain.ContainerLaunching {
		ct.failLaunch(c, domain.ExitAborted, why)
	}
}
