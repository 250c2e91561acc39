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

func (h *heap) push(added entry) {
	*h = append(*h, added)
	entries := *h
	at := len(entries) - 1
	for at > 0 {
		parent := (at - 1) / 2
		if entries[parent].at <= added.at { // of two at one time, the added one is the later
			break
		}
		entries[at], at = entries[parent], parent
	}
	entries[at] = added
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
