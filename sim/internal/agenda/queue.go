package agenda

import (
	"slices"
	"time"
)

// queue has its entries in order. It suits short delays, since a new entry then belongs near the end.
type queue struct {
	entries []entry
	taken   int
}

// first returns nil if it is empty.
func (q *queue) first() *entry {
	if q.taken == len(q.entries) {
		return nil
	}
	return &q.entries[q.taken]
}

// push returns the place for an entry that is due then, and later than any other of that time.
func (q *queue) push(due time.Duration) *entry {
	if len(q.entries) == cap(q.entries) {
		waiting := q.entries[q.taken:]
		q.entries, q.taken = slices.Grow(append(q.entries[:0], waiting...), len(waiting)+16), 0
	}
	at := len(q.entries)
	q.entries = q.entries[:at+1]
	entries := q.entries
	for ; at > q.taken && entries[at-1].at > due; at-- {
		entries[at] = entries[at-1]
	}
	return &entries[at]
}

func (q *queue) dropFirst() {
	if q.taken++; q.taken == len(q.entries) {
		q.entries, q.taken = q.entries[:0], 0
	}
}
