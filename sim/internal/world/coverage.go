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

// buckets lists the declared edges' numbers by [bucketOf].
var buckets = sync.OnceValue(func() *[256][]int {
	var all [256][]int
	for at, e := range declared() {
		bucket := bucketOf(e.From, e.Trigger)
		all[bucket] = append(all[bucket], at)
	}
	return &all
})

// bucketOf tells most edges apart, for far less than a map's hashing of three names.
func bucketOf(from, trigger string) uint8 {
	return from[0]*31 + trigger[0]*7 + uint8(len(from))*67 + uint8(len(trigger))
}

// NewCoverage returns a count of zero for each transition.
func NewCoverage() Coverage { return make(Coverage, len(declared())) }

// take counts a transition, and returns its number.
func (c Coverage) take(changed *domain.Changed) int {
	edges, kind := declared(), changed.Subject.Kind()
	for _, at := range buckets()[bucketOf(changed.From, changed.Trigger)] {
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
