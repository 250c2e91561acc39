package web

import (
	"errors"
	"net/http"
	"slices"

	"bobbin/adapters/control"
	"bobbin/domain"
	"bobbin/domain/shortid"
)

// withCandidates lets a page's path have a part of an id. Unless that means exactly one, the caller is shown what it may mean.
func (s *Server) withCandidates(kind domain.Kind, wildcard string, show handler) handler {
	const mostNear = 20
	return func(w http.ResponseWriter, r request) error {
		err, text := show(w, r), r.PathValue(wildcard)
		absence, is := errors.AsType[*problemError](err)
		if !is || absence.status != http.StatusNotFound && absence.status != http.StatusBadRequest || !shortid.IsPlausible(text) {
			return err
		}
		matches, _ := s.sources.Reports.Find(r.Context(), control.Search{Text: text, Kind: kind}) // the absence is told all the same
		pc := s.newPageContext(r, domain.Subject{})
		pc.recallAll()
		hidden := func(m control.Match) bool { return m.Subject.String() == text || !pc.lists(appOf(m.Subject)) }
		found, near := slices.DeleteFunc(matches.Found, hidden), slices.DeleteFunc(matches.Near, hidden)
		switch len(found) {
		case 0:
			return withMatches(problem(http.StatusNotFound, "This node does not have %s", text), near[:min(len(near), mostNear)]...)
		case 1:
			redirect(w, pagePath(found[0].Subject), r.URL.Query())
			return nil
		default:
			return withMatches(problem(http.StatusNotFound, "More than one id fits %s", text), found...)
		}
	}
}

func appOf(subject domain.Subject) domain.AppID {
	if id, is := subject.Container(); is {
		return id.App()
	}
	id, _ := subject.App()
	return id
}

// pagePath is for a container or an application.
func pagePath(subject domain.Subject) string {
	if _, is := subject.Container(); is {
		return pathOf("node", "container", subject.String())
	}
	return pathOf("node", "application", subject.String())
}

func withMatches(err error, matches ...control.Match) error {
	if p, is := errors.AsType[*problemError](err); is {
		p.candidates = table{headings: "Id,Submitter,State"}
		for _, m := range matches {
			p.candidates.add(link(pagePath(m.Subject), m.Subject), word(m.User), badge(m.State))
		}
	}
	return err
}
