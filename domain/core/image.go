package core

import (
	"slices"

	"bobbin/domain"
)

// maxAcceptances bounds what the node remembers for the time when a registry is down.
const maxAcceptances = 256

// acceptance is a registry's last answer to a submitter. Its fields are a snapshot's too.
type acceptance struct {
	User     string
	Manifest domain.Source
	Image    *domain.Image
}

// gatherImage holds the image's manifest and, once that has come, its parts. A manifest is its application's own,
// so no container gets a part that another has pulled unless the origin has listed it for this submitter too.
func (ct *container) gatherImage(c *Core) {
	if ct.pulled == nil {
		ct.holdPart(c, ct.spec.Image.Manifest, domain.Application)
	}
	manifest := ct.pulled[0]
	if len(ct.pulled) > 1 || manifest.listed == nil {
		return
	}
	for _, part := range manifest.listed.Parts {
		ct.holdPart(c, part, domain.Public)
	}
	if c.config.Images.Update {
		manifest.discard(c, "each container asks the registry anew")
	}
}

func (ct *container) holdPart(c *Core, source domain.Source, visibility domain.Visibility) {
	request := &domain.ResourceRequest{Source: source, Visibility: visibility}
	r := c.findResource(request, ct)
	if r == nil {
		r = c.newResource(request, ct, ct.launch)
		r.Credentials, r.Asker = ct.launch, ct.app.id
		r.Pull = &domain.Pull{Image: *ct.spec.Image, Tenant: ct.app.tenant}
	} else if !r.holders.Has(ct) {
		c.counts.Hits++
	}
	ct.pulled = append(ct.pulled, r)
	ct.joinHolders(c, r)
}

// imageEntries returns where the parts of its image lie, if it has one.
func (ct *container) imageEntries() []domain.CacheEntry {
	if ct.pulled == nil {
		return nil
	}
	return project(ct.pulled[1:], func(r *resource) domain.CacheEntry { return r.entry })
}

// failedForAnother reports whether a part was pulled with another application's credentials, so that this one's may fare better.
func (r *resource) failedForAnother(ct *container) bool {
	return (r.Pull != nil || r.entry.Pooled) && r.Asker != ct.app.id
}

// recall notes a registry's answer to a submitter or, if the registry is down, puts its last one in the place of the failure.
func (r *resource) recall(c *Core, done domain.Done) domain.Done {
	user, image := r.entry.Tenant.User, domain.Fetch{}.ResultOf(done).Image
	at := slices.IndexFunc(c.caches.accepted, func(a acceptance) bool { return a.User == user && a.Manifest == r.source })
	if done.FailedAs(domain.Unreachable) {
		if at >= 0 && !c.config.Images.Update {
			done.Result, done.Err = domain.Download{Image: c.caches.accepted[at].Image}, nil
		}
		return done
	}
	if at >= 0 {
		c.caches.accepted = slices.Delete(c.caches.accepted, at, at+1)
	}
	if done.Err == nil {
		c.caches.accepted = append(c.caches.accepted, acceptance{User: user, Manifest: r.source, Image: image})
		c.caches.accepted = c.caches.accepted[max(len(c.caches.accepted)-maxAcceptances, 0):]
	}
	return done
}
