package trace

import (
	"fmt"
	"strings"
	"time"
)

// entry is one thing that happened. All its text is already printable, so a renderer guards only its own syntax.
type entry struct {
	message
	id    int // from 1
	at    time.Duration
	kind  kind
	node  *node  // nil for the scenario, the ResourceManager and a verdict
	event string // the name of a step's event type
	cause *entry // or nil
	// waited is how long ago a timer was set, where that is known.
	waited  time.Duration
	changes []change
	actions []action
}

type kind string

const (
	kindStep    kind = "step"
	kindScript  kind = "script"
	kindFault   kind = "fault"
	kindVerdict kind = "verdict"
)

// message is an event in words.
type message struct {
	text    string
	subject *subject // or nil
	party   party
	caller  string // the application's name, if the party is one
	failed  bool
}

// action is an effect in words.
type action struct {
	effect string // the name of its type
	text   string
	party  party
	failed bool
}

// party is whom a node hears from or speaks to.
type party uint8

const (
	partyNone party = iota
	partyApplication
	partyManager
	partyHost
	partyStore
	partyClock
)

// change is one transition, or a correction by what a restarted node had stored.
type change struct {
	subject                   *subject
	from, trigger, to, detail string
}

// headline is the entry's text, with what differs from one repeat to the next.
func (e *entry) headline() string {
	if e.waited > 0 {
		return e.text + " after " + e.waited.Round(time.Millisecond).String()
	}
	return e.text
}

// outward returns the actions that others can see. Writes follow from the changes, and a timer shows when it fires.
func (e *entry) outward() []action {
	var outward []action
	for _, a := range e.actions {
		if a.party != partyStore && a.party != partyClock {
			outward = append(outward, a)
		}
	}
	return outward
}

// path is the states that one subject went through in one entry, such as "new → waiting → localizing".
type path struct{ name, states string }

func (e *entry) paths() []path {
	var subjects []*subject
	changes := map[*subject][]change{}
	for _, c := range e.changes {
		if changes[c.subject] == nil {
			subjects = append(subjects, c.subject)
		}
		changes[c.subject] = append(changes[c.subject], c)
	}
	paths := make([]path, len(subjects))
	for i, s := range subjects {
		paths[i] = path{name: s.name, states: e.chain(changes[s])}
	}
	return paths
}

func (e *entry) chain(changes []change) string {
	var states []string
	if changes[0].from != "" {
		states = append(states, changes[0].from)
	}
	for i, c := range changes {
		saidElsewhere := strings.HasSuffix(e.text, " "+c.detail) || i+1 < len(changes) && changes[i+1].detail == c.detail
		if c.detail == "" || saidElsewhere {
			states = append(states, c.to)
		} else {
			states = append(states, c.to+" ("+c.detail+")")
		}
	}
	return strings.Join(states, " → ")
}

// seconds prints a time to the millisecond.
func seconds(at time.Duration) string {
	return fmt.Sprintf("%.3f", float64(at.Milliseconds())/1000)
}
