// Package container declares a container's lifecycle.
package container

import (
	"github.com/looplab/fsm"

	"bobbin/domain/internal/lifecycle"
)

// State is where a container is in its life. Values follow that order.
type State uint8

// The states.
const (
	New        State = iota
	Queued           // for room on the node
	Waiting          // for its application to get a uid
	Localizing       // for its resources
	Launching        // the host may already run it
	Cancelling       // killed in mid-launch; a signal now could come too early
	Running
	Lingering // its command has ended by itself, and what that left running has a moment to finish
	Stopping  // sent TERM, within its grace period; with no outcome, in order to run again
	Killing
	Resetting // between two runs
	Cleaning  // complete; its files are being removed
	Done      // kept until its application has heard how it ended
	Retired   // only the id is kept, so that the token cannot be used again
	Gone
)

// Trigger is what moves a container on.
type Trigger uint8

// The triggers.
const (
	Accept Trigger = iota
	Admit
	Abort
	Launch
	Launched
	Fail
	Stop
	Force
	Exit
	Cleaned
	Retire
	Expire
	Refuse
	Queue
	Dequeue
	Reset
	Relaunch
	Linger
)

// Lifecycle is the declaration, compiled.
var Lifecycle = lifecycle.Compile[State, Trigger](lifecycle.Declaration{
	Name: "container",
	States: []string{
		New: "new", Waiting: "waiting", Localizing: "localizing", Launching: "launching", Cancelling: "cancelling",
		Running: "running", Stopping: "stopping", Killing: "killing", Cleaning: "cleaning", Done: "done",
		Queued: "queued", Lingering: "lingering", Resetting: "resetting", Retired: "retired", Gone: "gone",
	},
	Triggers: []string{
		Accept: "accept", Admit: "admit", Abort: "abort", Launch: "launch", Launched: "launched", Fail: "fail",
		Stop: "stop", Force: "force", Exit: "exit", Cleaned: "cleaned", Retire: "retire", Expire: "expire", Refuse: "refuse",
		Queue: "queue", Dequeue: "dequeue", Reset: "reset", Relaunch: "relaunch", Linger: "linger",
	},
	Events: fsm.Events{
		{Name: "accept", Src: []string{"new"}, Dst: "waiting"},
		{Name: "queue", Src: []string{"new"}, Dst: "queued"},
		{Name: "dequeue", Src: []string{"queued"}, Dst: "waiting"},
		{Name: "admit", Src: []string{"waiting"}, Dst: "localizing"},
		{Name: "abort", Src: []string{"new", "queued", "waiting", "localizing"}, Dst: "done"},
		{Name: "launch", Src: []string{"localizing"}, Dst: "launching"},
		{Name: "launched", Src: []string{"launching"}, Dst: "running"},
		{Name: "launched", Src: []string{"cancelling"}, Dst: "stopping"},
		{Name: "refuse", Src: []string{"launching"}, Dst: "localizing"},
		{Name: "fail", Src: []string{"localizing", "launching"}, Dst: "killing"},
		{Name: "stop", Src: []string{"launching"}, Dst: "cancelling"},
		{Name: "stop", Src: []string{"running"}, Dst: "stopping"},
		{Name: "linger", Src: []string{"running"}, Dst: "lingering"},
		{Name: "force", Src: []string{"running", "lingering", "stopping"}, Dst: "killing"},
		{Name: "exit", Src: []string{"running", "lingering", "stopping", "killing"}, Dst: "cleaning"},
		{Name: "reset", Src: []string{"running", "lingering", "stopping", "killing"}, Dst: "resetting"},
		{Name: "relaunch", Src: []string{"resetting"}, Dst: "localizing"},
		{Name: "abort", Src: []string{"resetting"}, Dst: "cleaning"},
		{Name: "cleaned", Src: []string{"cleaning"}, Dst: "done"},
		{Name: "retire", Src: []string{"done"}, Dst: "retired"},
		{Name: "expire", Src: []string{"retired"}, Dst: "gone"},
	},
})

// Complete reports whether the container has ended, with no process left.
func (s State) Complete() bool { return s >= Cleaning }
