package control

import (
	"strings"
	"sync"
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

// History is a [ports.Observer] that remembers a node's latest changes. Its zero value is ready for use.
type History struct {
	mutex  sync.Mutex
	ring   []Change
	oldest int
}

// Observe implements [ports.Observer].
func (h *History) Observe(now time.Time, _ domain.Event, effects []domain.Effect) {
	for _, effect := range effects {
		if c, ok := effect.(domain.Changed); ok {
			h.add(Change{Time: now, Subject: c.Subject, From: c.From, Trigger: c.Trigger, To: c.To, Detail: clip(c.Detail)})
		}
	}
}

func clip(detail string) string {
	if len(detail) <= detailBytes {
		return detail
	}
	return strings.ToValidUTF8(detail[:detailBytes], "") + "..."
}

func (h *History) add(change Change) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if len(h.ring) < historyLength {
		h.ring = append(h.ring, change)
		return
	}
	h.ring[h.oldest] = change
	h.oldest = (h.oldest + 1) % historyLength
}

// story returns a subject's changes, oldest first.
func (h *History) story(subject domain.Subject) []Change {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	var story []Change
	for i := range h.ring {
		if change := &h.ring[(h.oldest+i)%len(h.ring)]; change.Subject == subject {
			story = append(story, *change)
		}
	}
	return story
}
