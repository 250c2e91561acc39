package domain

import (
	"bobbin/domain/internal/app"
	"bobbin/domain/internal/cache"
	"bobbin/domain/internal/container"
	"bobbin/domain/internal/disk"
	"bobbin/domain/internal/health"
	"bobbin/domain/internal/lease"
	"bobbin/domain/internal/lifecycle"
	"bobbin/domain/internal/membership"
)

// Lifecycle describes one of the core's state machines, in the words of [Changed].
type Lifecycle struct {
	// Name is the [Subject.Kind] of its subjects.
	Name        string
	Transitions []Transition
	// Diagram is in Mermaid's language.
	Diagram string
}

// Transition is one edge of a [Lifecycle].
type Transition struct{ From, Trigger, To string }

// Lifecycles returns all that the core declares.
func Lifecycles() []Lifecycle {
	var all []Lifecycle
	for _, d := range declarations {
		described := Lifecycle{Name: d.Name, Diagram: d.Diagram()}
		for _, event := range d.Events {
			for _, from := range event.Src {
				described.Transitions = append(described.Transitions, Transition{From: from, Trigger: event.Name, To: event.Dst})
			}
		}
		all = append(all, described)
	}
	return all
}

// Kind returns the name of the subject's [Lifecycle]. A probe has none, and is a "probe".
func (s Subject) Kind() string {
	if s.kind == probeSubject {
		return "probe"
	}
	return declarations[s.kind].Name
}

var declarations = [...]*lifecycle.Declaration{
	nodeSubject:      &membership.Lifecycle.Declaration,
	appSubject:       &app.Lifecycle.Declaration,
	containerSubject: &container.Lifecycle.Declaration,
	leaseSubject:     &lease.Lifecycle.Declaration,
	resourceSubject:  &cache.Lifecycle.Declaration,
	diskSubject:      &disk.Lifecycle.Declaration,
	healthSubject:    &health.Lifecycle.Declaration,
}
