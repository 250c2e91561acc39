// Package lifecycle compiles a looplab/fsm declaration into an immutable table.
// The library takes a microsecond per event and is not safe to share; the table
// takes nanoseconds, and leaves each entity with one byte of state.
package lifecycle

import (
	"context"
	"errors"
	"fmt"

	"github.com/looplab/fsm"
)

// State is a lifecycle's own type of state. Zero is the initial one.
type State interface {
	~uint8
	fmt.Stringer
}

// Trigger names what leads from one state to another.
type Trigger string

// Sources is the states that an [Edge] leaves.
type Sources[S State] []S

// Edge is the transitions that one trigger makes into one state.
type Edge[S State] struct {
	From    Sources[S]
	To      S
	Trigger Trigger
}

// To declares an edge.
func (from Sources[S]) To(to S, trigger Trigger) Edge[S] {
	return Edge[S]{From: from, To: to, Trigger: trigger}
}

// Table is a compiled lifecycle.
type Table[S State] struct {
	Name  string
	Edges []Edge[S]
	from  [mostStates][]*Edge[S]
}

const mostStates = 32

// Compile panics on a transition that is declared twice, which the library accepts silently.
func Compile[S State](name string, edges ...Edge[S]) *Table[S] {
	table := &Table[S]{Name: name, Edges: edges}
	machine := table.machine()
	for _, edge := range edges {
		for _, from := range edge.From {
			if _, twice := table.Next(from, edge.Trigger); twice {
				panic(fmt.Sprintf("lifecycle %s: %q is declared twice for %q", name, edge.Trigger, from))
			}
			machine.SetState(from.String())
			if err := machine.Event(context.Background(), string(edge.Trigger)); err != nil && !errors.As(err, &fsm.NoTransitionError{}) {
				panic(fmt.Sprintf("lifecycle %s: %v", name, err))
			}
			table.from[from] = append(table.from[from], &edge)
		}
	}
	return table
}

func (t *Table[S]) machine() *fsm.FSM {
	var events fsm.Events
	for _, edge := range t.Edges {
		event := fsm.EventDesc{Name: string(edge.Trigger), Dst: edge.To.String()}
		for _, from := range edge.From {
			event.Src = append(event.Src, from.String())
		}
		events = append(events, event)
	}
	return fsm.NewFSM(S(0).String(), events, nil)
}

// Diagram draws the lifecycle as a Mermaid state diagram.
func (t *Table[S]) Diagram() string {
	diagram, err := fsm.VisualizeWithType(t.machine(), fsm.MermaidStateDiagram)
	if err != nil {
		panic(err) // only for an unknown kind of diagram
	}
	return diagram
}

// Next returns where a trigger leads, and whether the state allows it.
func (t *Table[S]) Next(from S, trigger Trigger) (S, bool) {
	for _, edge := range t.from[from] {
		if edge.Trigger == trigger {
			return edge.To, true
		}
	}
	return 0, false
}
