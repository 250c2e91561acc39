package web

import (
	"cmp"
	"errors"
	"net/http"

	"bobbin/adapters/control"
	"bobbin/domain"
)

// glance is one request's look at the node. It asks about each application once.
// A page gathers all that it will show, and checks err, before it writes anything.
type glance struct {
	control.Report
	server  *Server
	request request
	// views has nil for an application whose logs the caller may not read.
	views map[domain.AppID]*domain.AppView
	admin *bool
	err   error
}

func (s *Server) glance(r request, subject domain.Subject) *glance {
	report, err := s.sources.Reports.Report(r.Context(), subject)
	return &glance{Report: report, server: s, request: r, views: map[domain.AppID]*domain.AppView{}, err: err}
}

func (g *glance) view(id domain.AppID) *domain.AppView {
	if _, asked := g.views[id]; !asked {
		g.views[id] = nil
		app, err := g.server.viewable(g.request, id)
		if _, refused := errors.AsType[*problemError](err); err == nil {
			g.views[id] = &app
		} else if !refused {
			g.err = cmp.Or(g.err, err)
		}
	}
	return g.views[id]
}

// isAdmin reports whether the caller may read every log.
func (g *glance) isAdmin() bool {
	if g.admin == nil {
		g.admin = new(g.server.mayAdminister(g.request) == nil)
	}
	return *g.admin
}

// reads reports whether the caller may read an application's logs, and so its diagnostics, sources and stories.
func (g *glance) reads(id domain.AppID) bool { return g.isAdmin() || g.view(id) != nil }

func (g *glance) lists(id domain.AppID) bool {
	return !g.server.options.Access.FilterLists || g.reads(id)
}

// listed returns the containers that the caller may know of.
func (g *glance) listed() (containers []*domain.ContainerInfo) {
	for i := range g.Inventory.Containers {
		if c := &g.Inventory.Containers[i]; g.lists(c.ID.App()) {
			containers = append(containers, c)
		}
	}
	return containers
}

// forAdmins hides text that may tell of any tenant.
func (g *glance) forAdmins(text string) string {
	if g.isAdmin() {
		return text
	}
	return ""
}

func (g *glance) write(w http.ResponseWriter, name string, value any) error {
	if g.err != nil {
		return g.err
	}
	return writeEntity(w, g.request, name, value)
}

// show writes a page, unless the glance has failed.
func (g *glance) show(w http.ResponseWriter, in section, title string, content func(page)) error {
	if g.err != nil {
		return g.err
	}
	p := g.server.beginPage(w, g.request, frame{section: in, title: title})
	content(p)
	p.end()
	return nil
}

// storyTable has the latest changes, for a caller who may see them.
func (g *glance) storyTable() table {
	t := table{headings: "Time,After#,Event,State,Detail", empty: "Nothing has happened to it since the node started, or lately."}
	for i, change := range g.Story {
		took := blank
		if i > 0 {
			took = word(fineSpan(change.Time.Sub(g.Story[i-1].Time)))
		}
		t.add(word(change.Time.Format("2006-01-02 15:04:05.000 MST")), took, word(change.Trigger), badge(change.To), prose(change.Detail))
	}
	t.rows = t.rows[max(len(t.rows)-rowsInAPanel, 0):]
	return t
}

// lastState is that of a subject which the node only remembers.
func (g *glance) lastState() string {
	if len(g.Story) == 0 {
		return ""
	}
	return g.Story[len(g.Story)-1].To
}
