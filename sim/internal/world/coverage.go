package world

import (
	"fmt"
	"sync"

	"bobbin/domain"
)

// Coverage counts how often each declared transition was taken.
type Coverage []int64

type edge struct {
	lifecycle string
	domain.Transition
}

var declared = sync.OnceValue(func() []edge {
	var edges []edge
	for _, lifecycle := range domain.Lifecycles() {
		for _, transition := range lifecycle.Transitions {
			edges = append(edges, edge{lifecycle.Name, transition})
		}
	}
	return edges
})

// NewCoverage returns a count of zero for each transition.
func NewCoverage() Coverage { return make(Coverage, len(declared())) }

// take counts a transition, and returns its number.
func (c Coverage) take(changed *domain.Changed) int {
	edges, kind := declared(), changed.Subject.Kind()
	for at := range edges {
		if e := &edges[at]; e.lifecycle == kind && e.Trigger == changed.Trigger && e.From == changed.From {
			c[at]++
			return at
		}
	}
	panic(fmt.Sprintf("%+v is not declared", *changed))
}

// Add sums up two runs.
func (c Coverage) Add(other Coverage) {
	for i, count := range other {
		c[i] += count
	}
}

// Untaken names the transitions whose count is zero.
func (c Coverage) Untaken() []string {
	names := []string{}
	for i, e := range declared() {
		if c[i] == 0 {
			names = append(names, fmt.Sprintf("%s: %s -%s-> %s", e.lifecycle, e.From, e.Trigger, e.To))
		}
	}
	return names
}
