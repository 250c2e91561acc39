// Package fault says what can go wrong with a call, and decides when it does.
// Every fault is an explicit rule, so a failing run shrinks by deleting lines.
package fault

import (
	"errors"
	"slices"
	"time"
)

// Kind is what a rule does to a call.
type Kind uint8

// The kinds. The zero value does nothing.
const (
	None      Kind = iota
	Fail           // nothing is done, and the caller gets an error
	Interrupt      // half is done, and the caller gets an error
	Lose           // all is done, and the caller gets an error
	Hang           // nothing is done for a while
	Delay          // all is done, and the caller hears of it late
	Double         // the message arrives twice
	Crash          // a process dies at the call
)

// KindNames are the verbs that scenarios use.
var KindNames = []string{Fail: "fail", Interrupt: "interrupt", Lose: "lose", Hang: "hang", Delay: "delay", Double: "double", Crash: "crash"}

// Victim is what a crash takes down.
type Victim uint8

// The victims.
const (
	Node   Victim = iota // the warden finishes the calls that it has, and exits
	Warden               // the node carries on for a moment before it notices
	Both
	Power // also every container, and what was not synced
)

// VictimNames are the victims' names in scenarios.
var VictimNames = []string{Node: "node", Warden: "warden", Both: "both", Power: "power"}

// Forever is a time or count that only healing ends.
const Forever = 1 << 60

// ErrInjected is the error of a call that a rule struck.
var ErrInjected = errors.New("injected fault")

// Rule strikes the next calls of one kind.
type Rule struct {
	Kind Kind
	Op   Op
	// Of, unless empty, is the name of the only container, application, uid or file to strike for.
	Of    string
	Skip  int64
	Times int64
	// For is how long a call hangs or is late, or how long the node stays down.
	For time.Duration
	// For a crash, Progress says how far the call got: Fail, Interrupt or Lose.
	Victim   Victim
	Progress Kind
}

// Plan is the rules that wait on one node.
type Plan struct {
	armed uint64 // a bit for each kind of call that has a rule
	rules []*Rule
}

// Add arms a rule.
func (p *Plan) Add(rule Rule) {
	p.armed |= 1 << rule.Op
	p.rules = append(p.rules, &rule)
}

// Clear disarms all rules.
func (p *Plan) Clear() { *p = Plan{} }

// Armed reports whether Take could return a rule.
func (p *Plan) Armed(op Op) bool { return p.armed&(1<<op) != 0 }

// Take returns the oldest rule that strikes this call, or nil.
func (p *Plan) Take(op Op, name string) *Rule {
	for i, rule := range p.rules {
		switch {
		case rule.Op != op, rule.Of != "" && rule.Of != name:
		case rule.Skip > 0:
			rule.Skip--
		default:
			if rule.Times--; rule.Times == 0 {
				p.drop(i)
			}
			return rule
		}
	}
	return nil
}

func (p *Plan) drop(at int) {
	p.armed, p.rules = 0, slices.Delete(p.rules, at, at+1)
	for _, rule := range p.rules {
		p.armed |= 1 << rule.Op
	}
}

// Mishap tells a simulated adapter how far to get with its next call.
type Mishap struct{ Next Kind }

// Outcome returns whether to do the first half of the call and the second, and the error to return then.
func (m *Mishap) Outcome() (first, second bool, err error) {
	kind := m.Next
	m.Next = None
	switch kind {
	case Fail:
		return false, false, ErrInjected
	case Interrupt:
		return true, false, ErrInjected
	case Lose:
		return true, true, ErrInjected
	default:
		return true, true, nil
	}
}
