package check

import (
	"slices"

	"bobbin/domain"
	"bobbin/sim/internal/host"
)

// subdirectories is how many of a cache directory's names are kept for those.
const subdirectories = 26

func (n *Node) fetching(fetch *domain.Fetch) {
	entry := &fetch.Entry
	n.acting(fetch.Tenant(), "fetches a resource")
	n.comparing(fetch)
	n.pulling(fetch)
	switch {
	case entry.Tenant.UID != 0 && entry.Visibility != domain.Application:
		n.Fail(Isolation, "uid %d gets a %s resource, which would outlive its lease", entry.Tenant.UID, entry.Visibility)
	case entry.Pooled && (fetch.As == 0 || !n.host.Overlays):
		n.Fail(Isolation, "%s is pooled, though no lease can be given it", entry.Name)
	case entry.Visibility != domain.Public && (fetch.Credentials == 0 || fetch.For == domain.AppID{}):
		n.Fail(Isolation, "%s is not public, and is fetched without its submitter's credentials", entry.Name)
	case fetch.Upload && entry.App == domain.AppID{}:
		n.Fail(Cache, "%s is fetched for an upload into a cache that outlasts its application", entry.Name)
	case entry.App == domain.AppID{} && n.config.FilesPerDirectory > 0:
		n.shelving(entry)
	}
	n.removingResource(entry.ID) // a download replaces what is there
}

// comparing keeps a download, which runs as its submitter, from learning what others have cached.
func (n *Node) comparing(fetch *domain.Fetch) {
	for _, content := range fetch.Known {
		if !n.fetched[fetched{fetch.Entry.Tenant.User, content}] {
			n.Fail(Isolation, "the download of %s is told of %s, which %s has never fetched", fetch.Entry.Name, content.Digest, fetch.Entry.Tenant.User)
		}
	}
	if fetch.Entry.Pooled {
		n.fetched[fetched{fetch.Entry.Tenant.User, n.host.Content(fetch.Source)}] = true
	}
}

// fetched is a content that a submitter has asked for.
type fetched struct {
	user    string
	content domain.Content
}

func (n *Node) shelving(entry *domain.CacheEntry) {
	names := subdirectories + 1
	for _, f := range n.host.Files {
		// A file without a record is no fault of this download's.
		if other := &f.Entry; f.Kind == host.Cached && other.ID != entry.ID && f.App == entry.App && other.Disk == entry.Disk &&
			other.Shelf == entry.Shelf && other.Tenant == entry.Tenant && n.store.Records[other.ID.Subject()] != nil {
			names++
		}
	}
	if names > n.config.FilesPerDirectory {
		n.Fail(Cache, "%s is put in a directory that is full", entry.Name)
	}
}

func (n *Node) removingResource(id domain.ResourceID) {
	for _, g := range n.host.Groups {
		if n.isBusy(g) && g.Uses(id) {
			n.Fail(InUse, "%s is removed while %s uses it", id.Subject(), g.ID)
		}
	}
	n.disturbing(func(entry domain.CacheEntry) bool { return entry.ID == id })
}

func (n *Node) disturbing(match func(domain.CacheEntry) bool) {
	if at := slices.IndexFunc(n.uploads, match); at >= 0 {
		n.Fail(InUse, "%s is removed while it is being uploaded", n.uploads[at].ID.Subject())
	}
}

// launching finds what the host would otherwise hide by refusing the launch.
func (n *Node) launching(launch *domain.Launch) {
	for _, link := range launch.Links {
		if id := link.Target.ID; n.host.Entry(id) == nil && !n.host.Vanished[id] {
			n.Fail(InUse, "%s is launched after its resource %s was removed", launch.Container, link.Name)
		}
	}
}

func (n *Node) linked(g *host.Group, link domain.Link, request *domain.ResourceRequest) {
	switch f := n.host.Entry(link.Target.ID); {
	case f == nil || !f.Whole:
		n.Fail(InUse, "%s starts while its resource %s is missing or incomplete", g.ID, link.Name)
	case !n.serves(f, request.Source) || link.Name != request.Link:
		n.Fail(InUse, "%s asked for %s and got %s", g.ID, request.Source, f.Source)
	case (request.Visibility != domain.Public || f.Entry.Pooled) && !f.IsFor(g.Tenant),
		(request.Visibility == domain.Application || f.Entry.Staged()) && f.App != g.ID.App():
		n.Fail(Isolation, "%s is given %s, which is not its own", g.ID, f)
	}
}

// serves allows an entry for another source only if no job can have changed it.
func (n *Node) serves(f *host.File, source domain.Source) bool {
	return f.Source == source || f.Entry.Pooled && f.Source.Type == source.Type && f.Content == n.host.Content(source)
}

// distinct keeps a container that changes one of its resources from changing another.
func (n *Node) distinct(g *host.Group, requests []domain.ResourceRequest) {
	for i, link := range g.Links {
		for j, earlier := range g.Links[:i] {
			if link.Target.ID == earlier.Target.ID && requests[i].Source != requests[j].Source {
				n.Fail(InUse, "%s gets one copy for both %s and %s", g.ID, earlier.Name, link.Name)
			}
		}
	}
}

func (n *Node) publishing(entry *domain.CacheEntry) {
	n.acting(entry.Tenant, "uploads a resource")
	switch f := n.host.Entry(entry.ID); {
	case (f == nil || f.Aside) && n.host.Vanished[entry.ID]:
	case f == nil || !f.Whole:
		n.Fail(InUse, "%s is uploaded while it is missing or incomplete", entry.Name)
	case f.Source.Type == domain.Archive && !f.Original:
		n.Fail(InUse, "%s is uploaded without the archive that it came from", f)
	}
}

// Uploaded judges a file that has become readable by all. Origin is the truth about its source.
func (n *Node) Uploaded(f *host.File, origin domain.Origin, marked bool) {
	switch rules, public := n.config.SharedCache, f.Entry.Visibility == domain.Public; {
	case !marked:
		n.Fail(Cache, "%s is uploaded, though nobody asked for that", f)
	case !rules.Enabled || !public && !rules.NonPublic:
		n.Fail(Cache, "%s is uploaded, though the settings forbid it", f)
	case !public && !origin.Owned && !origin.Public:
		n.Fail(Cache, "%s is uploaded, though it is neither %s's nor public", f, f.Owner.User)
	}
}
