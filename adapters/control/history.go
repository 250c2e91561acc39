package control

import (
	"strings"
	"time"

	"bobbin/domain"
)

// These keep a history at about two megabytes, and at worst below twenty.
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
	ring  []Change
	added int
}

func clip(detail string) string {
	if len(detail) <= detailBytes {
		return detail
	}
	return strings.ToValidUTF8(detail[:detailBytes], "") + "..."
}

func (h *history) add(now time.Time, change domain.Changed) {
	if len(h.ring) < historyLength {
		h.ring = append(h.ring, Change{})
	}
	h.ring[h.added%historyLength] = Change{
		Time: now, Subject: change.Subject, Detail: clip(change.Detail),
		From: change.From.String(), Trigger: change.Trigger, To: change.To.String(),
	}
	h.added++
}

// story returns a subject's changes, oldest first.
func (h *history) story(subject domain.Subject) []Change {
	var story []Change
	for i := max(h.added-historyLength, 0); i < h.added; i++ {
		if change := &h.ring[i%historyLength]; change.Subject == subject {
			story = append(story, *change)
		}
	}
	return story
}
