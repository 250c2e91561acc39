package check

import (
	"bobbin/domain"
	"bobbin/domain/images"
	"bobbin/sim/internal/host"
)

func (n *Node) pulling(fetch *domain.Fetch) {
	switch isManifest := fetch.Source.Type == domain.Manifest; {
	case !isManifest && !fetch.Source.Type.IsPart():
	case fetch.Pull == nil || fetch.Credentials == 0 || fetch.For == domain.AppID{}:
		n.Fail(Isolation, "%s is pulled without a submitter's credentials", fetch.Entry.Name)
	case isManifest && (fetch.Entry.App != fetch.For || fetch.Entry.Tenant != fetch.Pull.Tenant):
		n.Fail(Isolation, "the registry's answer on %s is kept for others than those who asked", fetch.Entry.Name)
	}
}

// rooted requires the whole of the image that a launch names, and that the registry has listed that for its own submitter.
func (n *Node) rooted(g *host.Group) {
	if g.Secrets.Env == nil && g.Image == nil {
		return
	}
	name := g.Secrets.Env[images.ImageVariable]
	listed := n.host.Images.Accepted[host.Acceptance{User: g.Tenant.User, Image: name}]
	if listed == nil {
		n.Fail(Isolation, "%s starts, though the registry has never given %q to %s", g.ID, name, g.Tenant.User)
		return
	}
	if len(g.Image) != len(listed.Parts) {
		n.Fail(InUse, "%s starts with %d of the %d parts of its image", g.ID, len(g.Image), len(listed.Parts))
		return
	}
	for i, part := range g.Image {
		if f := n.host.Entry(part.ID); f == nil || !f.Whole || f.Source != listed.Parts[i] {
			n.Fail(InUse, "%s starts while %s is missing, incomplete or out of its place", g.ID, listed.Parts[i])
		}
	}
}
