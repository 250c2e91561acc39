// Package membership declares the lifecycle of a node's place in its cluster.
package membership

import (
	"github.com/looplab/fsm"

	"bobbin/domain/internal/lifecycle"
)

// State is where the node stands with its ResourceManager.
type State uint8

// The states.
const (
	Starting State = iota
	Registering
	Joined
	Dismissed // told to stop, and no longer listened to
	Leaving
	Halted
)

// Trigger is what moves the node on.
type Trigger uint8

// The triggers.
const (
	Start Trigger = iota
	Admit
	Resync
	Dismiss
	Leave
	Halt
)

// Lifecycle is the declaration, compiled.
var Lifecycle = lifecycle.Compile[State, Trigger](lifecycle.Declaration{
	Name: "node",
	States: []string{
		Starting: "starting", Registering: "registering", Joined: "joined", Dismissed: "dismissed", Leaving: "leaving",
		Halted: "halted",
	},
	Triggers: []string{Start: "start", Admit: "admit", Resync: "resync", Dismiss: "dismiss", Leave: "leave", Halt: "halt"},
	Events: fsm.Events{
		{Name: "start", Src: []string{"starting"}, Dst: "registering"},
		{Name: "admit", Src: []string{"registering"}, Dst: "joined"},
		{Name: "resync", Src: []string{"joined"}, Dst: "registering"},
		{Name: "dismiss", Src: []string{"registering", "joined"}, Dst: "dismissed"},
		{Name: "leave", Src: []string{"joined"}, Dst: "leaving"},
		{Name: "halt", Src: []string{"registering", "joined", "dismissed", "leaving"}, Dst: "halted"},
	},
})
