package domain

// Event is something that happened. Events hold no secrets, so they can be recorded and replayed.
type Event interface{ event() }

type isEvent struct{}

func (isEvent) event() {}

// Started is the first event: what was stored, and what the host looks like.
type Started struct {
	isEvent
	Records []Record
	Survey  Survey
}

// Survey is what a host holds of this node's earlier work.
type Survey struct {
	// Boot changes whenever the host loses its processes and unsynced writes.
	Boot string
	// Occupied lists the uids that have not been scrubbed since their last use.
	Occupied []UID
	// Public lists the directories of the public cache and of scstaging, complete or not. Names are left empty.
	Public []CacheEntry
	// GPUs lists those of the containers that have a process.
	GPUs []GPUHold `json:",omitempty"`
	// CanPool means that the host can show a pooled entry to any uid as its own.
	CanPool bool `json:",omitempty"`

	// The rest is what no scrub would remove, should the store have lost it.

	// Private is like Public, for the submitters' own caches.
	Private []CacheEntry
	// Containers lists those that were launched without a pool uid, and have not been removed.
	Containers []Placement
	// Apps lists the applications that have directories under no pool uid.
	Apps []AppDir
	// Retained lists the applications with logs, under any uid, and Kept those with directories kept for debugging.
	Retained, Kept []AppID
}

// AppDir is an application's directory in a submitter's.
type AppDir struct {
	App  AppID
	User string
}

// StoreStalled says that writes are not becoming durable or, with no error, that they are again.
// Meanwhile reports and deletions go ahead without them.
type StoreStalled struct {
	isEvent
	Err string
}

// StopRequested asks the node to stop cleanly. [Halt] follows.
type StopRequested struct{ isEvent }

// StartCalled is an application's request to run a container.
type StartCalled struct {
	isEvent
	Call   CallID
	Caller AppID
	Spec   ContainerSpec
}

// StopCalled is an application's request to kill a container.
type StopCalled struct {
	isEvent
	Call      CallID
	Caller    AppID
	Container ContainerID
}

// StatusCalled is an application's question about a container.
type StatusCalled struct {
	isEvent
	Call      CallID
	Caller    AppID
	Container ContainerID
	// Resources asks how far each of its resources has got, too.
	Resources bool `json:",omitempty"`
}

// UpdateCalled is an application's request to apply a container's newer token.
type UpdateCalled struct {
	isEvent
	Call   CallID
	Caller AppID
	Update ContainerUpdate
}

// ReviseCalled is an application's request to change what a running container has or does.
type ReviseCalled struct {
	isEvent
	Call     CallID
	Caller   AppID
	Revision Revision
}

// SignalCalled is an application's request to signal a container.
type SignalCalled struct {
	isEvent
	Call      CallID
	Caller    AppID
	Container ContainerID
	Signal    Signal
}

// TimerFired answers [SetTimer].
type TimerFired struct {
	isEvent
	Timer Timer
}

// Request is an application's or a service's, and is answered by a [Reply].
type Request interface {
	Event
	CallID() CallID
}

// CallID implements [Request].
func (e StartCalled) CallID() CallID { return e.Call }

// CallID implements [Request].
func (e StopCalled) CallID() CallID { return e.Call }

// CallID implements [Request].
func (e StatusCalled) CallID() CallID { return e.Call }

// CallID implements [Request].
func (e SignalCalled) CallID() CallID { return e.Call }

// CallID implements [Request].
func (e UpdateCalled) CallID() CallID { return e.Call }

// CallID implements [Request].
func (e ReviseCalled) CallID() CallID { return e.Call }
