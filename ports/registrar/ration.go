package registrar

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/registry"
)

const (
	// maxLookUps is for one home in one pass.
	maxLookUps = 64
	// The wait after a look-up that was in vain doubles from the first of these to the second.
	leastWait = passEvery
	mostWait  = time.Hour
)

// claim is a home's records of one application.
type claim struct {
	home registry.Path
	app  domain.AppID
}

// ration bounds the look-ups of applications that are not live, since anyone can bind records with made-up ids.
// It goes by homes, so that one user's records delay nobody else's. A nil ration allows all.
type ration struct {
	// ended has the applications that have just left the list of the live. They are real, so they do not count.
	ended  map[domain.AppID]string
	misses map[claim]miss
}

type miss struct {
	at   time.Time
	wait time.Duration
}

// allow returns the claims that get a look-up in this pass.
func (r *ration) allow(claims []claim, now time.Time) map[claim]bool {
	allowed := map[claim]bool{}
	if r == nil {
		for _, c := range claims {
			allowed[c] = true
		}
		return allowed
	}
	slices.SortFunc(claims, func(a, b claim) int {
		return cmp.Or(cmp.Compare(r.misses[a].wait, r.misses[b].wait), b.app.Compare(a.app))
	})
	spent := map[registry.Path]int{}
	for _, c := range claims {
		last := r.misses[c]
		if _, ended := r.ended[c.app]; ended {
			allowed[c] = true
			delete(r.misses, c)
		} else if since := now.Sub(last.at); (since >= last.wait || since < 0) && spent[c.home] < maxLookUps {
			allowed[c] = true
			spent[c.home]++
		}
	}
	return allowed
}

func (r *ration) noteMiss(c claim, now time.Time) {
	if r != nil {
		r.misses[c] = miss{at: now, wait: min(max(2*r.misses[c].wait, leastWait), mostWait)}
	}
}

// keepOnly forgets the misses of records that have gone.
func (r *ration) keepOnly(tied map[claim][]*sighting) {
	if r != nil {
		maps.DeleteFunc(r.misses, func(c claim, _ miss) bool { return tied[c] == nil })
	}
}
