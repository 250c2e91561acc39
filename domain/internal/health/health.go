// Package health declares whether a node is fit for containers. None of it is stored: each start looks again.
package health

import (
	"github.com/looplab/fsm"

	"bobbin/domain/internal/lifecycle"
)

// State is what the node tells its ResourceManager.
type State uint8

// The states.
const (
	Healthy State = iota
	Unhealthy
)

// Trigger is what moves it on.
type Trigger uint8

// The triggers.
const (
	Sicken Trigger = iota
	Recover
)

// Lifecycle is the declaration, compiled.
var Lifecycle = lifecycle.Compile[State, Trigger](lifecycle.Declaration{
	Name:     "health",
	States:   []string{Healthy: "healthy", Unhealthy: "unhealthy"},
	Triggers: []string{Sicken: "sicken", Recover: "recover"},
	Events: fsm.Events{
		{Name: "sicken", Src: []string{"healthy"}, Dst: "unhealthy"},
		{Name: "recover", Src: []string{"unhealthy"}, Dst: "healthy"},
	},
})
