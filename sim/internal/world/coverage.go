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

// leaving lists the edges' places among the declared, by the states that they leave.
var leaving = sync.OnceValue(func() map[domain.State][]int {
	all := map[domain.State][]int{}
	for at, e := range declared() {
		all[e.From] = append(all[e.From], at)
	}
	return all
})

// NewCoverage returns a count of zero for each transition.
func NewCoverage() Coverage { return make(Coverage, len(declared())) }

// take counts a transition, and returns its number. States have their lifecycle's type, so no two edges are equal.
func (c Coverage) take(changed *domain.Changed) int {
	edges := declared()
	for _, at := range leaving()[changed.From] {
		if e := &edges[at]; e.Trigger == changed.Trigger && e.To == changed.To {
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
