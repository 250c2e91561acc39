package control

import (
	"fmt"
	"time"

	"bobbin/domain"
)

// So many refusals within so many minutes are a concern.
const (
	repeatedRefusals = 3
	refusalMinutes   = 10
)

// Refusals counts the starts that have been refused.
type Refusals struct {
	ByReason map[domain.RefusalReason]int64
	// The rest leave out those of a node that was not ready, which callers try again, and which have a concern of their own.
	Minutes [refusalMinutes]RefusalCount
	Last    string
}

// RefusalCount is that of one minute since 1970.
type RefusalCount struct{ Minute, Count int64 }

// Total counts them all.
func (r *Refusals) Total() (total int64) {
	for _, count := range r.ByReason {
		total += count
	}
	return total
}

func minuteOf(t time.Time) int64 { return max(t.Unix(), 0) / 60 }

func (r *Refusals) add(now time.Time, start *domain.RefusedStart) {
	if r.ByReason == nil {
		r.ByReason = map[domain.RefusalReason]int64{}
	}
	r.ByReason[start.Refusal.Reason]++
	if start.Refusal.Reason == domain.RefusedNotReady {
		return
	}
	minute := minuteOf(now)
	counted := &r.Minutes[minute%refusalMinutes]
	if counted.Minute != minute {
		*counted = RefusalCount{Minute: minute}
	}
	counted.Count++
	r.Last = clip(fmt.Sprintf("the last was for %s of %s: %s", start.Container.App(), start.User, start.Refusal.Message))
}

func (r *Refusals) recent(now time.Time) (count int64) {
	for _, counted := range r.Minutes {
		if age := minuteOf(now) - counted.Minute; age >= 0 && age < refusalMinutes {
			count += counted.Count
		}
	}
	return count
}

// Refused notes a start that has failed.
func (j *Journal) Refused(now time.Time, start domain.RefusedStart) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.vitals.Refusals.add(now, &start)
	j.Archive.Refuse(now, start)
}
