package finished

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"bobbin/domain"
)

// Tally is an application, and how its containers have ended.
type Tally struct {
	App
	// Ends counts each refused start, also those of one container.
	Ends map[domain.Ending]int
	// Latest is the time of its last record.
	Latest time.Time
}

func (s *shelf) tally() Tally {
	t := Tally{App: s.App, Ends: map[domain.Ending]int{}, Latest: s.lastNews()}
	for i := range s.rows {
		if r := &s.rows[i]; r.ending >= 0 {
			t.Ends[r.endedAs()] += max(int(r.times), 1)
		}
	}
	return t
}

// App returns nil for an application that is not remembered.
func (a *Archive) App(ctx context.Context, id domain.AppID) (*Tally, error) {
	return ask(ctx, a, func(l *library) *Tally {
		if s := l.shelves[id]; s != nil {
			return new(s.tally())
		}
		return nil
	})
}

// Apps returns all applications, the latest first.
func (a *Archive) Apps(ctx context.Context) ([]Tally, error) {
	return ask(ctx, a, func(l *library) (all []Tally) {
		for _, s := range l.shelves {
			all = append(all, s.tally())
		}
		slices.SortFunc(all, func(a, b Tally) int { return cmp.Or(b.Latest.Compare(a.Latest), b.ID.Compare(a.ID)) })
		return all
	})
}

// Container returns a container's record, or else that of its refused start, or nil.
func (a *Archive) Container(ctx context.Context, id domain.ContainerID) (*Record, error) {
	return ask(ctx, a, func(l *library) *Record {
		s := l.shelves[id.App()]
		if s == nil {
			return nil
		}
		return cmp.Or(l.record(s, keyOf(&Summary{ID: id})), l.record(s, keyOf(&Summary{ID: id, Ending: domain.Refused})))
	})
}

// Query chooses among the containers that have ended. What is zero lets all pass.
type Query struct {
	App     domain.AppID `json:",omitzero"`
	User    string
	Endings []domain.Ending
	// Among, unless nil, has the only applications to look at.
	Among map[domain.AppID]bool `json:"-"`
	// Most bounds the list.
	Most int
}

// Admits reports whether the query chooses a container.
func (q *Query) Admits(s *Summary) bool {
	return q.admitsApp(s.ID.App(), s.User) && q.admitsEnding(s.Ending)
}

func (q *Query) admitsApp(id domain.AppID, user string) bool {
	return cmp.Or(q.App, id) == id && cmp.Or(q.User, user) == user && (q.Among == nil || q.Among[id])
}

func (q *Query) admitsEnding(ending domain.Ending) bool {
	return ending != "" && (len(q.Endings) == 0 || slices.Contains(q.Endings, ending))
}

// Listing has the latest first.
type Listing struct {
	Summaries []Summary
	// Total includes those that are beyond the bound.
	Total int
}

type place struct {
	*shelf
	*row
}

func (l *library) choose(q Query) (chosen []place) {
	for _, s := range l.shelves {
		if !q.admitsApp(s.ID, s.User) {
			continue
		}
		for i := range s.rows {
			if r := &s.rows[i]; q.admitsEnding(r.endedAs()) {
				chosen = append(chosen, place{s, r})
			}
		}
	}
	slices.SortFunc(chosen, func(a, b place) int {
		return cmp.Or(cmp.Compare(b.ended, a.ended), b.ID.Compare(a.ID), b.compare(a.key))
	})
	return chosen
}

// List leaves out a record that cannot be read.
func (a *Archive) List(ctx context.Context, q Query) (Listing, error) {
	return ask(ctx, a, func(l *library) Listing {
		chosen, r := l.choose(q), &reader{dir: l.dir}
		defer r.close()
		listing := Listing{Total: len(chosen)}
		if q.Most > 0 {
			chosen = chosen[:min(len(chosen), q.Most)]
		}
		for _, p := range chosen {
			head, err := r.read(p.shelf, p.offset, min(p.headLength+int32(len(detailMark)), p.length))
			if e, torn := parseHead(head); err == nil && torn == nil && e.Summary != nil {
				listing.Summaries = append(listing.Summaries, *e.Summary)
			}
		}
		return listing
	})
}

// Known is an application or a container that is remembered.
type Known struct {
	Subject domain.Subject
	User    string
	// Ending is empty for an application.
	Ending domain.Ending
}

// Find returns those that a function chooses: the containers, and then the applications, with the latest first.
func (a *Archive) Find(ctx context.Context, chooses func(domain.Subject) bool) ([]Known, error) {
	return ask(ctx, a, func(l *library) (found []Known) {
		for _, p := range l.choose(Query{}) {
			id := p.idOf(p.row)
			if _, started := p.find(keyOf(&Summary{ID: id})); (!p.refused || !started) && chooses(id.Subject()) {
				found = append(found, Known{Subject: id.Subject(), User: p.User, Ending: p.endedAs()})
			}
		}
		for _, id := range slices.Backward(slices.SortedFunc(maps.Keys(l.shelves), domain.AppID.Compare)) {
			if chooses(id.Subject()) {
				found = append(found, Known{Subject: id.Subject(), User: l.shelves[id].User})
			}
		}
		return found
	})
}
