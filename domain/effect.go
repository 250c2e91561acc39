package domain

import "time"

// Effect is something that the core wants done.
//
// [Save], [Erase], [KeepLaunch] and [DropLaunch] are writes. Those of one step
// become durable together, and before any other effect of that step or a later
// one is acted on. Only [Changed] and [SetTimer] need not wait.
type Effect interface{ effect() }

type isEffect struct{}

func (isEffect) effect() {}

// Changed tells observers of a lifecycle's transition. It needs no action.
type Changed struct {
	isEffect
	Subject Subject
	Transition
	// Detail says why, or for whom, where the names do not.
	Detail string
}

// Save stores a record, replacing any with the same subject.
type Save struct {
	isEffect
	Record Record
}

// Erase deletes a subject's record, if there is one.
type Erase struct {
	isEffect
	Subject Subject
}

// KeepLaunch stores the launch context that came with this step's [StartCalled] or [ReviseCalled].
type KeepLaunch struct {
	isEffect
	Handle LaunchHandle
	// Inherits, unless zero, is the launch whose credentials it gets if it brings none.
	Inherits LaunchHandle
	// Only, unless empty, is the one part to keep. An application's copies outlast its containers, and perhaps its lease.
	Only LaunchPart
}

// LaunchPart is a share of a launch context.
type LaunchPart string

// The parts that an application needs.
const (
	PartTokens   LaunchPart = "tokens"
	PartServices LaunchPart = "services"
)

// DropLaunch deletes a launch context.
type DropLaunch struct {
	isEffect
	Handle LaunchHandle
}

// SetTimer asks for a [TimerFired]. Timers are never cancelled; the core ignores those that it no longer needs.
type SetTimer struct {
	isEffect
	After time.Duration
	Timer Timer
}

// Timer identifies one [SetTimer].
type Timer struct {
	Subject Subject
	Serial  uint64
}

// Reply answers a call.
type Reply struct {
	isEffect
	Call    CallID
	Refusal *RefusalError
	// Status is set for a [StatusCalled] that was not refused.
	Status    *ContainerStatus
	Resources []ResourceStatus
}

// Halt is the last effect: the process may exit.
type Halt struct {
	isEffect
	// Err says why, unless the stop was asked for and all went well.
	Err string
	// Decommissioned means that the cluster has no more use for the node, so a restart would be in vain.
	Decommissioned bool `json:",omitempty"`
}
