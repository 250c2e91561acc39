package domain

import (
	"time"

	"bobbin/domain/tags"
)

// Inventory is what a node holds and why, for people to read.
type Inventory struct {
	Node Standing[NodeState]
	// Capacity is what the node offers, which the ResourceManager may have changed.
	Capacity Capacity
	Health   Health
	Labels   Labels
	// LabelProblem is why a script's last labels were refused, while those before them stay in force.
	LabelProblem string
	// Leases has the uids that are not free.
	Leases []LeaseInfo
	// Free is in the order in which its uids go out, and Queue in that in which its applications get one.
	Free       []UID
	Queue      []AppID
	Apps       []AppInfo
	Containers []ContainerInfo
	Resources  []ResourceInfo
	Disks      []DiskInfo
	// Weights has what applications and their containers held of each file system when it was last weighed.
	Weights []Weight
	Counts  CacheCounts
	Ends    EndCounts
	// Tags is the mapping in force. It is nil without tagging, and until the file has been read.
	Tags *tags.Mapping
	// TagProblem is why the mapping file was last refused, while the one before it stays in force.
	TagProblem string
	// GPUs is nil unless the node leases them.
	GPUs *GPUInventory
}

// DiskInfo describes a local or log directory's disk.
type DiskInfo struct {
	Standing[DiskState]
	Dir         string
	Local, Logs bool
	// Fault is why it counts against the node's health, if it does.
	Fault string
}

// Standing is a state, and the work that it waits for.
type Standing[S State] struct {
	State S
	// Doing is the operation in flight, if there is one.
	Doing Op
	// Failures counts the attempts at it that have failed in a row.
	Failures int
}

// LeaseInfo describes a uid that is not free.
type LeaseInfo struct {
	Standing[LeaseState]
	Tenant Tenant
	// Since is when it entered its state, and Leased when its submitter got it.
	Since, Leased time.Time
	Holders       []Holder
	// Problem is why it is quarantined, or last was.
	Problem string
	// Retired means that the pool no longer has the uid, so this lease is its last.
	Retired bool
}

// Holder is one reason why a uid cannot go to someone else.
type Holder struct {
	App AppID
	// Purpose is "application", "deletion" or "logs".
	Purpose string
}

// AppInfo describes an application.
type AppInfo struct {
	Standing[AppState]
	ID     AppID
	Tenant Tenant
	// Logs is the latest news of their aggregation, if there is any.
	Logs LogReport `json:",omitzero"`
}

// NeededBy counts the applications that would lose containers, outputs or logs if the node went for good.
func (i *Inventory) NeededBy() (apps int) {
	for _, app := range i.Apps {
		if app.State < AppRetained || app.Logs.Status.Pending() {
			apps++
		}
	}
	return apps
}

// ContainerInfo describes a container that has not been retired.
type ContainerInfo struct {
	Standing[ContainerState]
	ID       ContainerID
	Tenant   Tenant
	Capacity Capacity
	// Created is when the ResourceManager allocated it.
	Created               time.Time
	Master, Opportunistic bool
	// Complete means that it has ended, and no longer takes up its capacity.
	Complete bool
	// Outcome is nil until it has ended or is being killed.
	Outcome   *Outcome
	Resources []ResourceID
	Tag       tags.Tag
	GPUs      []GPUMinor
}

// ResourceInfo describes a cache entry.
type ResourceInfo struct {
	Standing[ResourceState]
	Entry   CacheEntry
	Source  Source
	Bytes   int64
	Holders []ContainerID
}

// AppView is what the node's own servers know of an application.
type AppView struct {
	ID AppID
	// Tenant has no uid once the logs are the node's.
	Tenant Tenant
	// Viewers is the ACL of those who may read its logs, beside the submitter.
	Viewers string
	// Running is false once it has finished on this node.
	Running bool
	// Rolls means that some of its logs may be uploaded while it runs.
	Rolls bool
	// Aggregated means that all its logs have been uploaded.
	Aggregated bool
	// ServiceData is the launch that brought the data for auxiliary services. It is zero once it has finished.
	ServiceData LaunchHandle
}

// Submitters returns each application's.
func (i *Inventory) Submitters() map[AppID]string {
	users := map[AppID]string{}
	for _, app := range i.Apps {
		users[app.ID] = app.Tenant.User
	}
	return users
}
