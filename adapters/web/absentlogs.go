package web

import (
	"cmp"
	"net/http"
	"strings"

	"bobbin/adapters/control"
	"bobbin/domain"
)

// absentLog is what the node knows of a container whose log is not on its disks.
type absentLog struct {
	// pageContext is nil if the caller is no browser.
	*pageContext
	id    domain.ContainerID
	cause error
	// unlaunched says why it has had no launch, to a caller who may know.
	unlaunched string
}

func (s *Server) absentLog(r request, cause error) absentLog {
	id, err := containerIn(r)
	if err != nil || r.wantsRaw() {
		return absentLog{cause: cause}
	}
	a := absentLog{pageContext: s.newPageContext(r, id.Subject()), id: id, cause: cause}
	if a.reads(id.App()) {
		a.unlaunched = a.WhyUnlaunched(id)
	}
	return a
}

// explain shows a page that waits for the log, if it may still come. Otherwise its error leads to what the node remembers.
func (a absentLog) explain(w http.ResponseWriter) error {
	if a.pageContext == nil || !a.lists(a.id.App()) {
		return a.cause
	}
	c := a.Container(a.id)
	switch {
	case !a.reads(a.id.App()):
		if past := a.recall(a.id.App()); past != nil {
			return a.server.mayView(a.request, viewOf(past))
		}
	case c != nil && !c.Complete:
		a.await(w, c)
		return nil
	case a.Record != nil:
		if a.unlaunched != "" {
			a.cause = problem(http.StatusNotFound, "%s has no logs, since %s", a.id, strings.TrimSuffix(a.unlaunched, "."))
		}
		s := &a.Record.Summary
		return withMatches(a.cause, control.Match{Subject: a.id.Subject(), User: s.User, State: cmp.Or(string(s.Ending), a.lastState())})
	}
	return a.cause
}

func (a absentLog) await(w http.ResponseWriter, c *domain.ContainerInfo) {
	f := frame{section: containersSection, title: "Logs of " + a.id.String()}
	summary := sentence(a.unlaunched)
	if summary == "" {
		f.status, summary = http.StatusNotFound, strings.TrimSuffix(a.cause.Error(), ".")
		w.Header().Set("X-Log-Awaited", "true") // the page's script takes it for an answer all the same
	}
	p := a.server.beginPage(w, a.request, f)
	defer p.end()
	p.add(`<div class="title"><h1>Logs of %s</h1>%s</div>`, containerLink(a.id).markup, badge(c.State.String()).markup)
	p.callout("warn", summary+".", "This page shows the log once there is one.")
	if a.request.PathValue("file") != "" {
		p.add(`<p>See <a href="%s">all its files</a>.</p>`, logsPath(a.id, c.Tenant.User, ""))
	}
}
