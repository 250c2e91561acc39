package web

import (
	"cmp"
	"context"
	"errors"
	"time"

	"bobbin/adapters/finished"
	"bobbin/domain"
)

// recallPatience is short, since a page is most wanted when a disk hangs.
const recallPatience = 2 * time.Second

var errUnrecalled = errors.New("the state directory is slow to answer")

// memory is one request's look at what the node remembers.
type memory struct {
	// remembered has the latest first. It is filled, along with byID, by recallAll.
	remembered []finished.Tally
	byID       map[domain.AppID]*finished.Tally
	// unrecalled is why something is missing.
	unrecalled error
}

func viewOf(past *finished.Tally) domain.AppView {
	return domain.AppView{ID: past.ID, Tenant: domain.Tenant{User: past.User}, Viewers: past.Viewers}
}

// consult gives nothing once a question has gone unanswered.
func consult[T any](pc *pageContext, ask func(context.Context) (T, error)) (answer T) {
	if pc.unrecalled == nil {
		ctx, cancel := context.WithTimeoutCause(pc.request.Context(), recallPatience, errUnrecalled)
		defer cancel()
		answer, pc.unrecalled = ask(ctx)
	}
	return answer
}

// recallAll is for a page that tells of many applications.
func (pc *pageContext) recallAll() {
	if pc.byID != nil {
		return
	}
	pc.remembered, pc.byID = consult(pc, pc.server.sources.Reports.Remembered), map[domain.AppID]*finished.Tally{}
	for i := range pc.remembered {
		pc.byID[pc.remembered[i].ID] = &pc.remembered[i]
	}
}

// recall returns nil for an application that is not remembered.
func (pc *pageContext) recall(id domain.AppID) *finished.Tally {
	if pc.byID != nil {
		return pc.byID[id]
	}
	return consult(pc, func(ctx context.Context) (*finished.Tally, error) { return pc.server.sources.Reports.Recall(ctx, id) })
}

func (pc *pageContext) ended(q finished.Query) finished.Listing {
	return consult(pc, func(ctx context.Context) (finished.Listing, error) { return pc.server.sources.Reports.Finished(ctx, q) })
}

// endedOnNode spends the query's bound only on what the caller may know of. If a search names submitters, it is spent on them.
func (pc *pageContext) endedOnNode(q finished.Query, search string) finished.Listing {
	pc.recallAll()
	listed, named := map[domain.AppID]bool{}, map[domain.AppID]bool{}
	words := wordsOf(search)
	for _, past := range pc.remembered {
		if pc.lists(past.ID) {
			listed[past.ID] = true
			if words.name(past.User) {
				named[past.ID] = true
			}
		}
	}
	if q.Among = listed; len(named) > 0 {
		q.Among = named
	}
	return pc.ended(q)
}

// summaryOf describes a container that has ended. Its record is preferred, which has the error output apart.
func (pc *pageContext) summaryOf(c *domain.ContainerInfo, recorded *finished.Summary) *finished.Summary {
	fallback := pc.SummaryOf(c)
	fallback.Cause = firstLine(fallback.Cause)
	return cmp.Or(recorded, &fallback)
}
