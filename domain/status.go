package domain

import (
	"strings"
	"time"
)

// ExitStatus is a command's exit code, or YARN's code for why it has none.
type ExitStatus int32

// Frameworks decide by these whether a failure counts against the job.
const (
	// ExitInvalid is the status of a container that still runs, or whose resources could not be fetched.
	ExitInvalid      ExitStatus = -1000
	ExitLaunchFailed ExitStatus = -1
	// ExitAborted is the one status that no framework holds against the job.
	ExitAborted           ExitStatus = -100
	ExitDisksFailed       ExitStatus = -101
	ExitOverVirtualMemory ExitStatus = -103
	ExitOverMemory        ExitStatus = -104
	ExitKilledByMaster    ExitStatus = -105
	ExitKilledByManager   ExitStatus = -106
	ExitAppFinished       ExitStatus = -107
	ExitNotScheduled      ExitStatus = -108
	ExitExcessLogs        ExitStatus = -109
	ExitForcedKill        ExitStatus = 137
	// ExitLost means that the container ended and left no exit code that can be trusted.
	ExitLost ExitStatus = 154
)

// Outcome is how a container ended.
type Outcome struct {
	Status      ExitStatus
	Diagnostics string
	// CommandFailed means that the status is the command's own exit code, and not 0. The node has positive statuses too.
	CommandFailed bool `json:",omitempty"`
}

// Phase is as much of a container's state as YARN's protocols can carry.
type Phase string

// A ResourceManager must be told that all but the last are RUNNING.
const (
	PhaseQueued    Phase = "queued"
	PhasePreparing Phase = "preparing"
	PhaseRunning   Phase = "running"
	PhaseComplete  Phase = "complete"
)

// ContainerStatus describes a container to its application or to the ResourceManager.
type ContainerStatus struct {
	ID    ContainerID
	Phase Phase
	// Outcome has the status [ExitInvalid] until the phase is [PhaseComplete].
	Outcome Outcome

	Capacity      Capacity
	Priority      int32
	Created       time.Time
	Version       int32
	Opportunistic bool
	NodeLabel     string
	AllocationID  int64
	Tags          []string
}

// RefusalError is the node's reason for not doing what a caller asked.
type RefusalError struct {
	Reason  RefusalReason
	Message string
}

// Error returns the message.
func (r *RefusalError) Error() string { return r.Message }

// RefusalReason classifies a [RefusalError].
type RefusalReason string

// The reasons for a refusal.
const (
	// RefusedNotReady means that the node has not registered yet, or is stopping. The caller may retry.
	RefusedNotReady RefusalReason = "not-ready"
	// RefusedForeign means that the container belongs to another application than the caller.
	RefusedForeign RefusalReason = "foreign"
	// RefusedExpired means that the container token has expired.
	RefusedExpired RefusalReason = "expired"
	// RefusedDuplicate means that the container was started before.
	RefusedDuplicate RefusalReason = "duplicate"
	// RefusedStaleManager means that an earlier ResourceManager issued the token.
	RefusedStaleManager RefusalReason = "stale-manager"
	// RefusedUnknown means that the node does not know the container.
	RefusedUnknown RefusalReason = "unknown"
	// RefusedService means that the start names an auxiliary service that the node lacks.
	RefusedService RefusalReason = "service"
	// RefusedInvalid means that the request is malformed.
	RefusedInvalid RefusalReason = "invalid"
	// RefusedToken means that a token is forged, is for another node, or has a key that this one does not know.
	RefusedToken RefusalReason = "token"
)

// StartRefusals lists the reasons for which a start can be refused.
func StartRefusals() []RefusalReason {
	return []RefusalReason{RefusedNotReady, RefusedForeign, RefusedExpired, RefusedDuplicate, RefusedStaleManager, RefusedService, RefusedInvalid, RefusedToken}
}

// RefusedStart is a start that has failed before there was a container.
type RefusedStart struct {
	// Container is of the caller's application. Its numbers are zero if its token names none of that.
	Container ContainerID
	// User is the caller's submitter, and Viewers the ACL that the start has brought.
	User, Viewers string
	Refusal       RefusalError
}

// Registration is what the node tells a ResourceManager when it joins.
type Registration struct {
	Capacity Capacity
	// Containers has every live container, and each complete one whose application has yet to hear of it.
	Containers []ContainerStatus
	Apps       []AppID
	// Logs has the latest status of each application's, whether or not an earlier ResourceManager has heard it.
	Logs []LogReport
	// Health is nil before the first check.
	Health *Health
	Labels Labels
}

// Admission is a ResourceManager's answer to a [Registration].
type Admission struct {
	// Rejected means that the node must stop, for the reason in Message.
	Rejected bool
	// Excluded means that the reason is the cluster's list of nodes.
	Excluded  bool `json:",omitempty"`
	Message   string
	ManagerID int64
	// ManagerVersion is the release of Hadoop, as its vendor writes it.
	ManagerVersion string `json:",omitempty"`
	// Capacity, unless nil, replaces what the node offered.
	Capacity *Capacity
}

// Report is the content of one heartbeat.
type Report struct {
	// ResponseID echoes the last [Orders], and is zero after a registration.
	ResponseID int32
	// Containers may be shared with other reports, and must not be changed.
	Containers []ContainerStatus
	// Usage is that of the last measurement.
	Usage Usage
	Logs  []LogReport
	// KeepAlive lists finished applications whose tokens are still needed, for their logs.
	KeepAlive []AppID
	// Health is nil before the first check, and shared like Containers. Labels is nil unless they are news.
	Health *Health
	Labels *Labels
	// Grown confirms increases, oldest first.
	Grown []ContainerUpdate
}

// Orders is a ResourceManager's answer to a [Report].
type Orders struct {
	ResponseID int32
	Action     Action
	// Message says why or, with no action, what the ResourceManager has refused of the report.
	Message string
	// Interval is the time until the next heartbeat, if positive.
	Interval time.Duration
	// Kill lists containers to stop, and Finish applications that have ended.
	Kill   []ContainerID
	Finish []AppID
	// Forget lists complete containers whose application has heard of it.
	Forget   []ContainerID
	Signals  []SignalOrder
	Capacity *Capacity
	Updates  []ContainerUpdate `json:",omitempty"`
	// QueueLimit, unless nil, is how many opportunistic containers should go on waiting.
	QueueLimit *int `json:",omitempty"`
}

// SignalOrder is a signal that a user has sent through the ResourceManager.
type SignalOrder struct {
	Container ContainerID
	Signal    Signal
}

// Action is what a ResourceManager wants the node as a whole to do.
type Action string

// The zero value means carry on.
const (
	ActionResync   Action = "resync"
	ActionShutdown Action = "shutdown"
)

// Redacted keeps only the first line of the diagnostics. The rest can be the container's own output, and so hold its secrets.
func (o Outcome) Redacted() Outcome {
	o.Diagnostics, _, _ = strings.Cut(o.Diagnostics, "\n")
	return o
}
