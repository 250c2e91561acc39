package agenda

import "time"

// heap has the earliest entry first. It is not container/heap, whose interface calls would be a fifth of a run.
type heap []entry

type entry struct {
	at     time.Duration
	serial uint64
	task   Task
}

func (e *entry) before(other *entry) bool {
	return e.at < other.at || e.at == other.at && e.serial < other.serial
}

// first returns nil if it is empty.
func (h *heap) first() *entry {
	if len(*h) == 0 {
		return nil
	}
	return &(*h)[0]
}

// push returns the place for an entry that is due then, and later than any other of that time.
func (h *heap) push(due time.Duration) *entry {
	*h = append(*h, entry{})
	entries := *h
	at := len(entries) - 1
	for parent := (at - 1) / 2; at > 0 && entries[parent].at > due; parent = (at - 1) / 2 {
		entries[at], at = entries[parent], parent
	}
	return &entries[at]
}

func (h *heap) dropFirst() {
	entries := *h
	size := len(entries) - 1
	last := &entries[size]
	at := 0
	for child := 1; child < size; child = 2*at + 1 {
		if child+1 < size && entries[child+1].before(&entries[child]) {
			child++
		}
		if !entries[child].before(last) {
			break
		}
		entries[at], at = entries[child], child
	}
	entries[at] = *last
	last.task = nil
	*h = entries[:size]
}
