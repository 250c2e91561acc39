// Package lifecycle compiles a looplab/fsm declaration into an immutable table.
// The library takes a microsecond per event and is not safe to share; the table
// takes nanoseconds, and leaves each entity with one byte of state.
package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/looplab/fsm"
)

// Declaration names the states and triggers, indexed by their values, and the
// transitions between them. The first state is the initial one.
type Declaration struct {
	Name     string
	States   []string
	Triggers []string
	Events   fsm.Events
}

// Table is a compiled [Declaration].
type Table[State, Trigger ~uint8] struct {
	Declaration
	next []int16 // by state, then trigger
}

const forbidden = -1

// Compile panics on a mistake in the declaration, several of which the library accepts silently.
func Compile[State, Trigger ~uint8](d Declaration) *Table[State, Trigger] {
	if err := d.check(); err != nil {
		panic(fmt.Sprintf("lifecycle %s: %v", d.Name, err))
	}
	table := &Table[State, Trigger]{Declaration: d}
	machine := d.machine()
	for _, state := range d.States {
		for _, trigger := range d.Triggers {
			machine.SetState(state)
			next := forbidden
			if err := machine.Event(context.Background(), trigger); err == nil || errors.As(err, &fsm.NoTransitionError{}) {
				next = slices.Index(d.States, machine.Current())
			}
			table.next = append(table.next, int16(next))
		}
	}
	return table
}

func (d Declaration) machine() *fsm.FSM { return fsm.NewFSM(d.States[0], d.Events, nil) }

func (d Declaration) check() error {
	seen := map[[2]string]bool{}
	for _, event := range d.Events {
		if !slices.Contains(d.Triggers, event.Name) {
			return fmt.Errorf("unknown trigger %q", event.Name)
		}
		for _, state := range append([]string{event.Dst}, event.Src...) {
			if !slices.Contains(d.States, state) {
				return fmt.Errorf("unknown state %q", state)
			}
		}
		for _, from := range event.Src {
			edge := [2]string{from, event.Name}
			if seen[edge] {
				return fmt.Errorf("%q is declared twice for %q", event.Name, from)
			}
			seen[edge] = true
		}
	}
	return nil
}

// Diagram draws the declaration as a Mermaid state diagram.
func (d Declaration) Diagram() string {
	diagram, err := fsm.VisualizeWithType(d.machine(), fsm.MermaidStateDiagram)
	if err != nil {
		panic(err) // only for an unknown kind of diagram
	}
	return diagram
}

// Next returns where a trigger leads, and whether the state allows it.
func (t *Table[State, Trigger]) Next(from State, trigger Trigger) (State, bool) {
	next := t.next[int(from)*len(t.Triggers)+int(trigger)]
	return State(next), next != forbidden
}

// Parse returns the state with this name. Records store names, so that values may be renumbered.
func (t *Table[State, Trigger]) Parse(name string) (State, error) {
	index := slices.Index(t.States, name)
	if index < 0 {
		return 0, fmt.Errorf("unknown %s state %q", t.Name, name)
	}
	return State(index), nil
}
