// Package disk declares the lifecycle of a local directory's disk. None of it is stored: each start looks again.
package disk

import (
	"github.com/looplab/fsm"

	"bobbin/domain/internal/lifecycle"
)

// State is how a disk was when it was last checked. Better ones are lower.
type State uint8

// The states.
const (
	Sound State = iota
	Tight       // short of bytes or inodes
	Dead
)

// Trigger is what moves a disk on.
type Trigger uint8

// The triggers.
const (
	Fill Trigger = iota
	Fail
	Recover
)

// Lifecycle is the declaration, compiled.
var Lifecycle = lifecycle.Compile[State, Trigger](lifecycle.Declaration{
	Name:     "disk",
	States:   []string{Sound: "sound", Tight: "tight", Dead: "dead"},
	Triggers: []string{Fill: "fill", Fail: "fail", Recover: "recover"},
	Events: fsm.Events{
		{Name: "fill", Src: []string{"sound", "dead"}, Dst: "tight"},
		{Name: "fail", Src: []string{"sound", "tight"}, Dst: "dead"},
		{Name: "recover", Src: []string{"tight", "dead"}, Dst: "sound"},
	},
})
