package domain

import (
	"time"

	"bobbin/domain/tags"
)

// The names of these calls.
const (
	OpLookUpGroups    Op = "look-up-groups"
	OpLaunch          Op = "launch"
	OpAwait           Op = "await"
	OpSendSignal      Op = "send-signal"
	OpResize          Op = "resize"
	OpLinkResources   Op = "link-resources"
	OpResetContainer  Op = "reset-container"
	OpRemoveContainer Op = "remove-container"
)

// Placement names a container and whose it is.
type Placement struct {
	Container ContainerID
	Tenant    Tenant
}

// Subject returns the container, for the calls that are about it.
func (p Placement) Subject() Subject { return p.Container.Subject() }

// Place returns itself, for the calls that embed it.
func (p Placement) Place() Placement { return p }

// LookUpGroups asks for the groups of a container's submitter.
type LookUpGroups struct {
	asks[[]string]
	Container ContainerID
	User      string
}

// Op implements [Call].
func (LookUpGroups) Op() Op { return OpLookUpGroups }

// Subject implements [Call].
func (c LookUpGroups) Subject() Subject { return c.Container.Subject() }

// Launch makes a container's directories and starts its command, unless that has been done.
type Launch struct {
	tells
	Placement
	Handle LaunchHandle
	Links  []Link
	// Image has the parts of its image, in the order of [Image.Parts]. It is empty for a launch on the host.
	Image []CacheEntry `json:",omitempty"`
	// LocalDirs and LogDirs are the disks that it may use. The first of each
	// holds its working directory and its <LOG_DIR>. Its links may lead to any disk that is in service.
	LocalDirs, LogDirs []string
	Localization       Localization
	// Capacity is what its limits derive from. An opportunistic one gets only the processor time that others leave.
	Capacity      Capacity
	Opportunistic bool
	// Again follows a [ResetContainer]: what earlier runs left in its working and log directories stays.
	Again bool
	// Tag is for all its traffic. A host that tags refuses zero, and one that does not ignores it.
	Tag tags.Tag
	// GPUs are all that it may open, on a host that sets them apart. One that cannot be had is a [Shortage].
	GPUs []GPUMinor `json:",omitempty"`
}

// Op implements [Call].
func (Launch) Op() Op { return OpLaunch }

// Secrets implements [Confidential].
func (c Launch) Secrets() (LaunchHandle, AppID) { return c.Handle, AppID{} }

// Localization is what it took to get a container's resources.
type Localization struct {
	FetchedBytes, CachedBytes int64
	FetchedFiles, CachedFiles int
	Took                      time.Duration
}

// Await waits for a container's command to end. It kills nothing.
type Await struct {
	asks[Exit]
	Placement
	// Leftovers waits for all that the command left running too.
	Leftovers bool
}

// Op implements [Call].
func (Await) Op() Op { return OpAwait }

// Exit is what a host knows of a container whose command has ended.
type Exit struct {
	// Leftovers means that it still has a process.
	Leftovers bool `json:",omitempty"`
	// Lost means that there is no Code: the container never started, or its parent shell was killed.
	Lost bool
	Code uint8
	// Stderr is the end of the container's error output, unless it has succeeded.
	Stderr string
	// Used is for people, and decides nothing.
	Used Consumption `json:",omitzero"`
	// Overrun, unless zero, says that the kernel killed a process of it at its memory limit.
	Overrun Overrun `json:",omitzero"`
	// ProcessLimit, unless zero, is its limit on processes and threads, at which a fork was refused.
	ProcessLimit int64 `json:",omitempty"`
}

// SendSignal signals a container's processes.
type SendSignal struct {
	tells
	Placement
	Signal Signal
}

// Op implements [Call].
func (SendSignal) Op() Op { return OpSendSignal }

// Resize changes the limits of a container that runs.
type Resize struct {
	tells
	Placement
	Capacity      Capacity
	Opportunistic bool
}

// Op implements [Call].
func (Resize) Op() Op { return OpResize }

// LinkResources adds links to a container's working directory. A name that is taken stays as it is.
type LinkResources struct {
	tells
	Placement
	Links []Link
}

// Op implements [Call].
func (LinkResources) Op() Op { return OpLinkResources }

// ResetContainer durably undoes the launch of a container that has no process, and keeps its working directory and logs.
type ResetContainer struct {
	tells
	Placement
	// Links are the names of those to remove.
	Links []string
}

// Op implements [Call].
func (ResetContainer) Op() Op { return OpResetContainer }

// RemoveContainer deletes all that a container left, except its logs.
type RemoveContainer struct {
	tells
	Placement
	// KeepWorkDir leaves its working directory too, to go the way of its application's.
	KeepWorkDir bool
	// KeepStatus leaves the evidence that it has run, and its exit code, since the store may never hold its outcome.
	KeepStatus bool
}

// Op implements [Call].
func (RemoveContainer) Op() Op { return OpRemoveContainer }
