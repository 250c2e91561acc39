package web

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"bobbin/domain"
	"bobbin/domain/tags"
)

func (s *Server) tagsPage(w http.ResponseWriter, r request) error {
	pc := s.newPageContext(r, domain.Subject{})
	tagged := slices.DeleteFunc(pc.listed(), func(c *domain.ContainerInfo) bool { return c.Tag == 0 || c.Complete || !pc.reads(c.ID.App()) })
	users := map[tags.Tag][]string{}
	for _, c := range tagged {
		if !slices.Contains(users[c.Tag], c.Tenant.User) {
			users[c.Tag] = append(users[c.Tag], c.Tenant.User)
		}
	}
	inUse := table{headings: "Tag,Containers#,Submitters", empty: "No container whose logs you may read has a tag."}
	totals := totalsBy(pc, tagged, func(c *domain.ContainerInfo) tags.Tag { return c.Tag })
	for _, tag := range slices.Sorted(maps.Keys(totals)) {
		inUse.add(tagCell(tag), count(totals[tag].containers), prose(strings.Join(slices.Sorted(slices.Values(users[tag])), ", ")))
	}
	return pc.show(w, tagsSection, "Tags", func(p page) {
		p.add(`<h1 class="unseen">Network tags</h1>`)
		mapping := pc.Inventory.Tags
		if mapping == nil {
			p.add(`<p class="empty">This node gives containers no network tags.</p>`)
			return
		}
		if pc.Inventory.TagProblem != "" {
			p.callout("warn", "The file was refused, so the last good one stays in force.", pc.forAdmins(pc.Inventory.TagProblem))
		}
		p.panel("In use", inUse)
		if pc.isAdmin() {
			p.listing(r, "Rules", ruleTable(mapping))
		} else {
			p.add(`<p class="empty">The rules are for yarn.admin.acl.</p>`)
		}
	})
}

// ruleTable is in the order of precedence.
func ruleTable(mapping *tags.Mapping) table {
	t := table{headings: "For,Name,Tag,Line#"}
	add := func(kind tags.Kind, rules ...tags.Rule) {
		for _, rule := range rules {
			t.add(word(string(kind)), word(rule.Name), tagCell(rule.Tag), count(rule.Line))
		}
	}
	add(tags.ByUser, mapping.Users...)
	add(tags.ByGroup, mapping.Groups...)
	add(tags.ByDefault, mapping.Default)
	return t
}
