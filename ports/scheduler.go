package ports

import (
	"context"
	"time"

	"bobbin/domain"
	"bobbin/domain/core"
)

// Scheduler gives the driver its time and its threads. No method may block, or call back before it returns.
type Scheduler interface {
	Now() time.Time
	// Schedule runs a job, away from the driver's thread.
	Schedule(job Job)
	// After calls then on the driver's thread, after a time that a change of the clock does not alter.
	After(delay time.Duration, then func())
	// Deliver is After for a result that is known already.
	Deliver(delay time.Duration, to Work, result any)
}

// Job is one blocking call to a port.
type Job struct {
	Lane Lane
	// Call is what the job carries out, and Route how. They are nil for the driver's own loads and commits.
	Call  domain.Call
	Route *Route
	// Cancelled, unless nil, is a context whose end should end the call too.
	Cancelled context.Context
	Work      Work
}

// Work is what a job does. The result travels with the scheduler, so one Work can serve many jobs.
type Work interface {
	// Run makes the call.
	Run(ctx context.Context, job *Job) (result any)
	// Finish takes its result, on the driver's thread.
	Finish(result any)
}

// Steps is work that finishes with the function that it has returned.
type Steps func(context.Context) (finish func())

// Run implements [Work].
func (s Steps) Run(ctx context.Context, _ *Job) any { return s(ctx) }

// Finish implements [Work].
func (Steps) Finish(result any) { result.(func())() }

// Lane is a kind of work. Each has its own workers, so that a hung NameNode or disk stalls only those who need it.
type Lane uint8

// The lanes.
const (
	LaneStore Lane = iota
	LaneCluster
	LaneAccount
	LaneLaunch
	LaneSignal
	// LaneAwait has one job for each running container, and one for the tags, so it must not be bounded.
	LaneAwait
	LaneFetch
	// LanePull takes those fetches that are for images, so that a registry which hangs holds up no other download. Its bound is for each registry.
	LanePull
	LaneDelete
	LaneGroups
	LaneMonitor
	LaneUpload
	LaneLogs
	// LaneDisk has at most one job for each directory and each probe. Any may hang, so it must not be bounded.
	LaneDisk

	// Lanes is how many there are.
	Lanes = iota
)

// Checkpointer takes snapshots of the core between its steps, on the driver's thread. It must not block.
type Checkpointer interface {
	// WantsCheckpoint is asked before each step.
	WantsCheckpoint() bool
	Checkpoint(now time.Time, snapshot *core.Snapshot)
}

// Observer sees each step of the core, on the driver's thread, before its writes are durable. It must not block.
type Observer interface {
	// Observe may keep the effects, but not the slice.
	Observe(now time.Time, event domain.Event, effects []domain.Effect)
}

// Witness is shown launch contexts, which no [Observer] is. It is called on the driver's thread, and must not block.
type Witness interface {
	// Offered comes just before the step of the start that has brought one.
	Offered(launch *LaunchContext)
	// Uses comes at each launch, and for each stored container before the first step.
	Uses(id domain.ContainerID, launch *LaunchContext)
}
