package domain

import "time"

// Revision is an application's change to what a running container has or does.
type Revision struct {
	Container ContainerID
	Kind      RevisionKind
	// Resources are added to those that it has. A new program's replace any with the same link.
	Resources []ResourceRequest `json:",omitempty"`
	// The rest describe a new program.
	Retry   *RetryPolicy  `json:",omitempty"`
	Runtime string        `json:",omitempty"`
	Image   *ImageRequest `json:",omitempty"`
	// Tentative keeps the old program until a commit, and returns to it if the new one fails.
	Tentative bool `json:",omitempty"`
}

// RevisionKind says what a [Revision] does.
type RevisionKind string

// The kinds.
const (
	Localize     RevisionKind = "localize"
	Reinitialize RevisionKind = "reinitialize"
	Restart      RevisionKind = "restart"
	RollBack     RevisionKind = "roll-back"
	Commit       RevisionKind = "commit"
)

// Program is all that a re-initialization replaces.
type Program struct {
	Launch    LaunchHandle
	Resources []ResourceRequest `json:",omitempty"`
	Retry     *RetryPolicy      `json:",omitempty"`
	Image     *ImageRequest     `json:",omitempty"`
}

// RunHistory is how a container has departed from running its first program once. It is stored, and never changed once it has been.
type RunHistory struct {
	// Next runs as soon as its resources are there. Previous is what a roll-back returns to, and may be Next too.
	Next, Previous *Program `json:",omitempty"`
	// Tentative makes the present program the previous one when Next takes over.
	Tentative bool `json:",omitempty"`
	// Adding are resources on their way. Unlinked counts those at the end of the spec's that have come, and have no link yet.
	Adding   []ResourceRequest `json:",omitempty"`
	Unlinked int               `json:",omitempty"`
	Failed   []ResourceStatus  `json:",omitempty"`
	// Relaunches counts all runs but the first. Retries counts those that the present program's policy granted, at the times in Retried.
	Relaunches, Retries int         `json:",omitempty"`
	Retried             []time.Time `json:",omitempty"`
	// Pause comes before the next run.
	Pause time.Duration `json:",omitempty"`
}

// TextOf counts the bytes of some resources' names and URLs.
func TextOf(requests []ResourceRequest) (bytes int) {
	for i := range requests {
		r := &requests[i]
		bytes += len(r.Link) + len(r.Source.Scheme) + len(r.Source.Authority) + len(r.Source.Path) + len(r.Source.Pattern)
	}
	return bytes
}

// ContainerUpdate is what a container's newer token says.
type ContainerUpdate struct {
	ID            ContainerID
	Version       int32
	Capacity      Capacity
	Opportunistic bool `json:",omitempty"`
	// ManagerID and Expires are checked only when an application brings the token.
	ManagerID int64     `json:",omitempty"`
	Expires   time.Time `json:",omitzero"`
}

// RetryPolicy has a container that fails run again in its working directory.
type RetryPolicy struct {
	// Codes are the exit codes to retry, unless it is All.
	All   bool         `json:",omitempty"`
	Codes []ExitStatus `json:",omitempty"`
	// Most is how many retries there may be within any Window, or with no window in all. -1 is no limit.
	Most          int32
	Pause, Window time.Duration `json:",omitempty"`
}

// ExitTerminated is what TERM leaves. Like a kill, it means that somebody wanted the end.
const ExitTerminated ExitStatus = 143

// ResourceStatus says how far one of a container's resources has got.
type ResourceStatus struct {
	Link string
	// Ready is false while it is on its way, and after a Failure.
	Ready   bool   `json:",omitempty"`
	Failure string `json:",omitempty"`
}
