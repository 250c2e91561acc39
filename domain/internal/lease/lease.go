// Package lease declares the lifecycle of a pool uid.
package lease

import (
	"github.com/looplab/fsm"

	"bobbin/domain/internal/lifecycle"
)

// State is where a uid is in its cycle.
type State uint8

// The states.
const (
	Free     State = iota // verified clean
	Claiming              // being reserved on the host, which other nodes may share
	Leased
	Draining // held only by file operations and log handling
	Scrubbing
	Quarantined // could not be claimed or scrubbed
)

// Trigger is what moves a lease on.
type Trigger uint8

// The triggers.
const (
	Claim Trigger = iota
	Claimed
	Drain
	Resume
	Scrub
	Scrubbed
	Fail
)

// Lifecycle is the declaration, compiled.
var Lifecycle = lifecycle.Compile[State, Trigger](lifecycle.Declaration{
	Name: "lease",
	States: []string{
		Free: "free", Claiming: "claiming", Leased: "leased", Draining: "draining", Scrubbing: "scrubbing",
		Quarantined: "quarantined",
	},
	Triggers: []string{
		Claim: "claim", Claimed: "claimed", Drain: "drain", Resume: "resume", Scrub: "scrub", Scrubbed: "scrubbed",
		Fail: "fail",
	},
	Events: fsm.Events{
		{Name: "claim", Src: []string{"free"}, Dst: "claiming"},
		{Name: "claimed", Src: []string{"claiming"}, Dst: "leased"},
		{Name: "drain", Src: []string{"leased"}, Dst: "draining"},
		{Name: "resume", Src: []string{"draining"}, Dst: "leased"},
		{Name: "scrub", Src: []string{"draining", "quarantined", "free"}, Dst: "scrubbing"},
		{Name: "scrubbed", Src: []string{"scrubbing"}, Dst: "free"},
		{Name: "fail", Src: []string{"claiming", "scrubbing"}, Dst: "quarantined"},
	},
})

// Bound reports whether the uid belongs to a submitter, whose next application would share it.
func (s State) Bound() bool { return s == Claiming || s == Leased || s == Draining }
