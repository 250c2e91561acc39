package control

import (
	"strings"
	"time"

	"bobbin/domain"
)

// These keep a history within a few megabytes, and at worst below twenty.
const (
	historyLength = 16384
	detailBytes   = 1024
)

// Change is one transition of one subject.
type Change struct {
	Time              time.Time
	Subject           domain.Subject
	From, Trigger, To string
	Detail            string
}

// history remembers a node's latest changes.
type history struct {
	ring   []Change
	oldest int
}

func clip(detail string) string {
	if len(detail) <= detailBytes {
		return detail
	}
	return strings.ToValidUTF8(detail[:detailBytes], "") + "..."
}

func (h *history) add(change Change) {
	if len(h.ring) < historyLength {
		h.ring = append(h.ring, change)
		return
	}
	h.ring[h.oldest] = change
	h.oldest = (h.oldest + 1) % historyLength
}

// story returns a subject's changes, oldest first.
func (h *history) story(subject domain.Subject) []Change {
	var story []Change
	for i := range h.ring {
		if change := &h.ring[(h.oldest+i)%len(h.ring)]; change.Subject == subject {
			story = append(story, *change)
		}
	}
	return story
}
