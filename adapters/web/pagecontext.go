package web

import (
	"cmp"
	"errors"
	"net/http"

	"bobbin/adapters/control"
	"bobbin/domain"
)

// pageContext is one request's look at the node. It asks about each application once.
// A page gathers all that it will show, and checks err, before it writes anything.
type pageContext struct {
	control.Report
	server  *Server
	request request
	// views has nil for an application whose logs the caller may not read.
	views map[domain.AppID]*domain.AppView
	admin *bool
	err   error
	// readable has the answers of reads.
	readable map[domain.AppID]bool
	memory
}

func (s *Server) newPageContext(r request, subject domain.Subject) *pageContext {
	report, err := s.sources.Reports.Report(r.Context(), subject)
	return &pageContext{Report: report, server: s, request: r, views: map[domain.AppID]*domain.AppView{}, readable: map[domain.AppID]bool{}, err: err}
}

func (pc *pageContext) view(id domain.AppID) *domain.AppView {
	if _, asked := pc.views[id]; !asked {
		pc.views[id] = nil
		app, err := pc.server.viewable(pc.request, id)
		if _, refused := errors.AsType[*problemError](err); err == nil {
			pc.views[id] = &app
		} else if !refused {
			pc.err = cmp.Or(pc.err, err)
		}
	}
	return pc.views[id]
}

// isAdmin reports whether the caller may read every log.
func (pc *pageContext) isAdmin() bool {
	if pc.admin == nil {
		pc.admin = new(pc.server.mayAdminister(pc.request) == nil)
	}
	return *pc.admin
}

// reads reports whether the caller may read an application's logs, and so its diagnostics, sources and stories.
func (pc *pageContext) reads(id domain.AppID) bool {
	if pc.isAdmin() {
		return true
	}
	if _, asked := pc.readable[id]; !asked {
		if pc.Application(id) != nil {
			pc.readable[id] = pc.view(id) != nil
		} else if past := pc.recall(id); past != nil {
			pc.readable[id] = pc.server.mayView(pc.request, viewOf(past)) == nil
		}
	}
	return pc.readable[id]
}

// withhold stands in for what the caller may not read.
func (pc *pageContext) withhold(p page) {
	p.add(`<p class="empty">The rest is for those who may read its logs: its owner, its view ACL and yarn.admin.acl.</p>`)
	if pc.request.user == "" && !pc.server.options.Authentication.NeedProof {
		p.askName(false)
	}
}

func (pc *pageContext) lists(id domain.AppID) bool {
	return !pc.server.options.Access.FilterLists || pc.reads(id)
}

// listed returns the containers that the caller may know of.
func (pc *pageContext) listed() (containers []*domain.ContainerInfo) {
	for i := range pc.Inventory.Containers {
		if c := &pc.Inventory.Containers[i]; pc.lists(c.ID.App()) {
			containers = append(containers, c)
		}
	}
	return containers
}

// forAdmins hides text that may tell of any tenant.
func (pc *pageContext) forAdmins(text string) string {
	if pc.isAdmin() {
		return text
	}
	return ""
}

func (pc *pageContext) write(w http.ResponseWriter, name string, value any) error {
	if pc.err != nil {
		return pc.err
	}
	return writeEntity(w, pc.request, name, value)
}

// show writes a page, unless the look at the node has failed.
func (pc *pageContext) show(w http.ResponseWriter, in section, title string, content func(page)) error {
	if pc.err != nil {
		return pc.err
	}
	p := pc.server.beginPage(w, pc.request, frame{section: in, title: title})
	content(p)
	if pc.unrecalled != nil {
		p.callout("warn", "What has ended is left out:", pc.unrecalled.Error())
	}
	p.end()
	return nil
}

// storyTable has the latest changes, for a caller who may see them.
func (pc *pageContext) storyTable() table {
	t := table{headings: "Time,After#,Event,State,Detail", empty: "Nothing has happened to it since the node started, or lately."}
	for i, change := range pc.Story {
		took := blank
		if i > 0 {
			took = word(fineSpan(change.Time.Sub(pc.Story[i-1].Time)))
		}
		t.add(word(change.Time.Format("2006-01-02 15:04:05.000 MST")), took, word(change.Trigger), badge(change.To), prose(change.Detail))
	}
	t.rows = t.rows[max(len(t.rows)-rowsInAPanel, 0):]
	return t
}

// lastState is that of a subject which the node only remembers.
func (pc *pageContext) lastState() string {
	if len(pc.Story) == 0 {
		return ""
	}
	return pc.Story[len(pc.Story)-1].To
}
