package control

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"bobbin/domain"
	"bobbin/domain/shortid"
)

// mostMatches is more than a person reads, or a shell offers without asking.
const mostMatches = 200

// Search looks for the containers and applications that a part of an id may mean.
type Search struct {
	Text string
	// Beginning takes only ids that begin with the text, as a shell does.
	Beginning bool
	// Kind, unless empty, is the only one to look for.
	Kind domain.Kind
}

// Match is something that the node has or remembers.
type Match struct {
	Subject     domain.Subject
	User, State string
}

// Matches has those that the node has first, and then the latest.
type Matches struct {
	Found []Match
	// Total includes those that are left out.
	Total int
	// Near is filled if nothing is found: with the containers of the application that the text names, or else with any.
	Near []Match
}

// Find answers a search.
func (r *Reporter) Find(ctx context.Context, search Search) (Matches, error) {
	inventory, err := r.inspect(ctx)
	if err != nil {
		return Matches{}, err
	}
	find := func(chooses func(domain.Subject) bool) (found []Match) {
		found, err = r.gather(ctx, &inventory, func(s domain.Subject) bool { return cmp.Or(search.Kind, s.Kind()) == s.Kind() && chooses(s) })
		return found
	}
	found := find(func(s domain.Subject) bool {
		if search.Beginning {
			return strings.HasPrefix(s.String(), search.Text)
		}
		return shortid.Matches(search.Text, s.String())
	})
	if len(found) > 0 || search.Beginning || err != nil {
		return Matches{Found: found[:min(len(found), mostMatches)], Total: len(found)}, err
	}
	app, _ := domain.ParseAppID(search.Text)
	container, _ := domain.ParseContainerID(search.Text)
	near := find(func(s domain.Subject) bool {
		id, is := s.Container()
		return is && id.App() == cmp.Or(app, container.App())
	})
	if len(near) == 0 {
		near = find(func(domain.Subject) bool { return true })
	}
	return Matches{Near: near[:min(len(near), mostMatches)]}, err
}

func (r *Reporter) gather(ctx context.Context, inventory *domain.Inventory, chooses func(domain.Subject) bool) (all []Match, _ error) {
	seen := map[domain.Subject]bool{}
	add := func(subject domain.Subject, user, state string) {
		if !seen[subject] && chooses(subject) {
			all, seen[subject] = append(all, Match{Subject: subject, User: user, State: state}), true
		}
	}
	for _, c := range slices.Backward(inventory.Containers) {
		add(c.ID.Subject(), c.Tenant.User, StateOf(&c))
	}
	for _, app := range slices.Backward(inventory.Apps) {
		add(app.ID.Subject(), app.Tenant.User, app.State.String())
	}
	remembered, err := r.journal.Archive.Find(ctx, chooses)
	for _, known := range remembered {
		add(known.Subject, known.User, cmp.Or(string(known.Ending), domain.AppGone.String()))
	}
	return all, err
}
