package check

import (
	"slices"

	"bobbin/domain/tags"
	"bobbin/sim/internal/host"
)

// tagged requires the tag of a mapping that the node has had since the container's start was first called.
func (n *Node) tagged(c *container, g *host.Group) {
	if !n.config.Tagging {
		return
	}
	user := g.Tenant.User
	if !slices.ContainsFunc(n.mappings[c.firstMapping:], func(m tags.Mapping) bool {
		return m.Choose(user, n.host.Tagging.Members[user]).Tag == g.Tag
	}) {
		n.Fail(Tags, "%s of %s runs with the tag %s, which is not theirs", g.ID, user, g.Tag)
	}
	for _, link := range g.Links {
		if f := n.host.Entry(link.Target.ID); f != nil && f.Tag != g.Tag {
			n.Fail(Tags, "%s has the tag %s, and is given %s, which was fetched with %s", g.ID, g.Tag, f, f.Tag)
		}
	}
}
