package world

import (
	"fmt"
	"sync"

	"bobbin/domain"
	"bobbin/domain/core"
)

// Coverage counts how often each declared transition was taken.
type Coverage []int64

type edge struct {
	lifecycle domain.Kind
	domain.Transition
}

var declared = sync.OnceValue(func() []edge {
	var edges []edge
	for _, lifecycle := range core.Lifecycles() {
		for _, transition := range lifecycle.Transitions {
			edges = append(edges, edge{lifecycle.Kind, transition})
		}
	}
	return edges
})

// byTrigger lists the edges' places among the declared.
var byTrigger = sync.OnceValue(func() map[string][]int {
	all := map[string][]int{}
	for at, e := range declared() {
		all[e.Trigger] = append(all[e.Trigger], at)
	}
	return all
})

// NewCoverage returns a count of zero for each transition.
func NewCoverage() Coverage { return make(Coverage, len(declared())) }

// take counts a transition, and returns its number. States have their lifecycle's type, so no two edges are equal.
func (c Coverage) take(changed *domain.Changed) int {
	edges := declared()
	for _, at := range byTrigger()[changed.Trigger] {
		if e := &edges[at]; e.From == changed.From && e.To == changed.To {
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
