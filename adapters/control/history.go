package control

import (
	"strings"
	"time"
	"unique"

	"bobbin/domain"
)

// These keep a history at about a megabyte, and at worst below twenty.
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

// entry is a change in half the room.
type entry struct {
	nanos      int64
	subject    domain.Subject
	transition unique.Handle[domain.Transition]
	detail     string
}

func (e *entry) change() Change {
	t := e.transition.Value()
	return Change{Time: time.Unix(0, e.nanos), Subject: e.subject, From: t.From.String(), Trigger: t.Trigger, To: t.To.String(), Detail: e.detail}
}

// history remembers a node's latest changes.
type history struct {
	ring  []entry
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
		h.ring = append(h.ring, entry{})
	}
	h.ring[h.added%historyLength] = entry{nanos: now.UnixNano(), subject: change.Subject, transition: unique.Make(change.Transition), detail: clip(change.Detail)}
	h.added++
}

// story returns a subject's changes, oldest first.
func (h *history) story(subject domain.Subject) []Change {
	var story []Change
	for i := max(h.added-historyLength, 0); i < h.added; i++ {
		if e := &h.ring[i%historyLength]; e.subject == subject {
			story = append(story, e.change())
		}
	}
	return story
}
