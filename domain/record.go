package domain

import (
	"time"

	"bobbin/domain/tags"
)

// Record is what the core must know about one subject after a restart. Field and
// state names are the stored format, so they are only ever added to.
type Record interface {
	// Subject is the record's key.
	Subject() Subject
	record()
}

type isRecord struct{}

func (isRecord) record() {}

// NodeRecord is the record of the node itself.
type NodeRecord struct {
	isRecord
	// Boot is the boot of the host that the other records describe.
	Boot string
	// Accounts is the [Config.Accounts] that they were written under.
	Accounts string `json:",omitempty"`
	// LastResource keeps ids from being used twice: a power loss can bring back a removed directory.
	LastResource ResourceID
	// Forgotten is the latest expiry among the tokens that no [RetiredRecord] guards any more.
	// Tokens up to it stay expired even if the clock is set back.
	Forgotten time.Time `json:",omitzero"`
	// Began is when the store was empty. Another store, which has been lost, may have seen any token from before.
	Began time.Time `json:",omitzero"`
	// ManagerVersion is that of the last [Admission].
	ManagerVersion string `json:",omitempty"`
}

// AppRecord is the record of an application.
type AppRecord struct {
	isRecord
	ID     AppID
	State  AppState
	Tenant Tenant
	// Since is when the retention of its logs began.
	Since time.Time `json:",omitzero"`
	// FormerAccount means that it keeps the account of a mode that the node has left.
	FormerAccount bool `json:",omitempty"`
	// Kept means that the node may hold its directories, for debugging.
	Kept bool `json:",omitempty"`
	// Large means that its logs are not retained, for their size.
	Large bool `json:",omitempty"`
	// Over means that the ResourceManager has said that it has finished.
	Over     bool        `json:",omitempty"`
	Spec     *AppSpec    `json:",omitempty"`
	Services ServiceData `json:",omitzero"`
	// Shunned lists the log directories whose disks have been dead for all of its launches.
	Shunned []string     `json:",omitempty"`
	Logs    *Aggregation `json:",omitempty"`
}

// ContainerRecord is the record of a container.
type ContainerRecord struct {
	isRecord
	State ContainerState
	// Spec is never nil, and never changed: the core and all records of the container share it.
	Spec   *ContainerSpec
	Launch LaunchHandle `json:",omitempty"`
	// Resources are those that it holds, in the order of the spec's, from its launch on.
	Resources []ResourceID `json:",omitempty"`
	// Pulled has the manifest of its image and then the parts, likewise.
	Pulled []ResourceID `json:",omitempty"`
	// Outcome is how it ended, or how it will be said to have ended once the kill is over.
	Outcome *Outcome `json:",omitempty"`
	// Touched means that the host may have directories of it, even while it localizes.
	Touched bool `json:",omitempty"`
	// Tag is stored from its launch on.
	Tag tags.Tag `json:",omitempty"`
	// GPUs are leased to it until it is complete.
	GPUs []GPUMinor `json:",omitempty"`
	// Since orders the containers that compete for room.
	Since  time.Time     `json:",omitzero"`
	Dirs   ContainerDirs `json:",omitzero"`
	Course *RunHistory   `json:",omitempty"`
}

// ContainerDirs says which disks a container was launched on.
type ContainerDirs struct {
	Work, Logs string
	// Unseen are the local directories that it was not given, and has no resource in.
	Unseen []string `json:",omitempty"`
}

// RetiredRecord replaces a [ContainerRecord] for as long as its token could be presented again.
type RetiredRecord struct {
	isRecord
	ID ContainerID
	// Expires is the token's expiry, and Until the record's.
	Expires, Until time.Time
}

// LeaseRecord is the record of a uid.
type LeaseRecord struct {
	isRecord
	Tenant Tenant
	State  LeaseState
	// Since is when it entered its state, and Leased when its submitter got it.
	Since  time.Time
	Leased time.Time `json:",omitzero"`
	// Problem is why it is quarantined.
	Problem string `json:",omitempty"`
}

// ResourceRecord is the record of a cache entry.
type ResourceRecord struct {
	isRecord
	Entry  CacheEntry
	State  ResourceState
	Source Source
	Bytes  int64
	// Used is when it was last held, to within a minute.
	Used time.Time `json:",omitzero"`
	// Marked means that it was fetched for an upload.
	Marked bool `json:",omitempty"`
	// Tag is that of its download.
	Tag tags.Tag `json:",omitempty"`
	// Image is what a manifest lists.
	Image *Image `json:",omitempty"`
	// Content is that of a pooled entry.
	Content Content `json:",omitzero"`
}

// Subject returns the node.
func (NodeRecord) Subject() Subject { return Subject{} }

// Subject returns the application.
func (r AppRecord) Subject() Subject { return r.ID.Subject() }

// Subject returns the container.
func (r ContainerRecord) Subject() Subject { return r.Spec.ID.Subject() }

// Subject returns the container.
func (r RetiredRecord) Subject() Subject { return r.ID.Subject() }

// Subject returns the uid.
func (r LeaseRecord) Subject() Subject { return r.Tenant.UID.Subject() }

// Subject returns the resource.
func (r ResourceRecord) Subject() Subject { return r.Entry.ID.Subject() }
