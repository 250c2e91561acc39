package domain

import (
	"time"

	"bobbin/domain/images"
)

// Config is the part of a node's settings that its decisions depend on.
type Config struct {
	Capacity Capacity
	// LocalDirs and LogDirs each need at least one entry.
	LocalDirs []string
	LogDirs   []string

	// Labels are those of the settings, which probes may replace. They are sent again every RepeatLabels, unless that is zero.
	Labels       Labels        `json:",omitzero"`
	RepeatLabels time.Duration `json:",omitempty"`
	Probes       []Probe       `json:",omitempty"`
	Queue        QueueRules    `json:",omitzero"`
	// RetryPause is the least time between a container's failure and its retry.
	RetryPause time.Duration `json:",omitempty"`

	// Pool lists the uids to lease. If it is empty, the host picks the accounts.
	Pool []UID
	// Accounts names the way in which the host picks accounts when there is no pool. If
	// that changes, applications keep the old ones until they finish, and share no PRIVATE resource.
	Accounts string
	// BannedUsers are submitters whose containers are refused.
	BannedUsers []string
	// PoolWait is how long a container waits for a uid before it is aborted.
	PoolWait time.Duration

	// KillGrace is the time between TERM and KILL.
	KillGrace time.Duration
	// RememberStopped is how long stopping a container still succeeds after the node has let go of it.
	RememberStopped time.Duration
	// MaxDiagnostics bounds a container's diagnostics, in bytes. Zero means no bound.
	MaxDiagnostics int
	// LogRetention is how long logs stay that have not been aggregated, and so how long an upload is tried.
	LogRetention time.Duration
	// LargeLogs, unless zero, is how many bytes of an application's logs are too many to retain. It is for a node without aggregation.
	LargeLogs   int64            `json:",omitempty"`
	Aggregation AggregationRules `json:",omitzero"`
	// Services names the auxiliary services that the node has.
	Services []string `json:",omitempty"`
	// DeleteDelay keeps a finished application's directories for debugging, as the node's. It holds no uid.
	DeleteDelay time.Duration
	// CacheBytes is the size above which unused PUBLIC and PRIVATE resources are evicted.
	CacheBytes int64
	// EvictEvery is how long a cache may stay above that size. Zero evicts at once.
	EvictEvery time.Duration
	// FilesPerDirectory bounds each directory of those caches, subdirectories included. Zero means no bound.
	FilesPerDirectory int
	Disks             DiskRules
	SharedCache       SharedCache
	Images            images.Rules `json:",omitzero"`

	// Tagging gives each container, and its downloads, its submitter's network tag.
	Tagging bool
	Monitor MonitorRules
	// GPUs is nil unless the node leases them. It then only counts them, like any other resource type.
	GPUs *GPURules `json:",omitempty"`

	// Recover keeps containers running across a restart. Without it, survivors are killed.
	Recover bool
	// Supervised, with Recover, leaves containers running at a clean stop too.
	Supervised bool
	// KillOnResync is for a ResourceManager that does not preserve work across its own restart.
	KillOnResync bool
	// StopTimeout bounds a clean stop. What is left is finished by the next start.
	StopTimeout time.Duration
}

// QueueRules says which opportunistic containers are taken. With the zero value none is.
type QueueRules struct {
	// Length is how many may wait for room.
	Length int
	// ByResources takes only those that fit at once.
	ByResources bool
}

// DiskRules says when a disk is looked at, when it is under pressure, and how many must be good.
type DiskRules struct {
	// CheckEvery is the time between checks. With zero, a disk is checked only after a failure, and never makes the node unhealthy.
	CheckEvery time.Duration
	// MaxPercent is the share of its bytes or inodes that may be used. Zero means all.
	MaxPercent   float64
	MinFreeBytes int64
	// GoodPercent and GoodFreeBytes, where they are stricter, hold for a disk that is not sound, so that it does not flap.
	GoodPercent   float64 `json:",omitempty"`
	GoodFreeBytes int64   `json:",omitempty"`
	// MinHealthy is the share of the local directories, and of the log directories, that must be good. One of each always must.
	MinHealthy float64 `json:",omitempty"`
	// Guard ends the container that is about to fill a disk. With it, ContainerBytes bounds what one may hold on all, unless it is zero.
	Guard          bool  `json:",omitempty"`
	ContainerBytes int64 `json:",omitempty"`
}

// SharedCache says what the node uploads.
type SharedCache struct {
	Enabled bool
	// NonPublic also uploads PRIVATE and APPLICATION resources, which makes them readable by all.
	NonPublic bool
	// Wait is how long a finished application's cleanup waits for its uploads.
	Wait time.Duration
}

// MonitorRules says how containers' use is watched.
type MonitorRules struct {
	// Every is the time between measurements. With zero there are none.
	Every time.Duration
	// Memory kills a container that is over its capacity, where the kernel does not see to that.
	Memory bool
	// VirtualRatio, unless zero, limits a container's address space to that many times its memory.
	VirtualRatio float64
	// LogsEvery, unless zero, is the time between those measurements that weigh logs too. A container
	// is killed if it has more than LogDirBytes in one log directory, or LogBytes in all.
	LogsEvery             time.Duration `json:",omitempty"`
	LogDirBytes, LogBytes int64         `json:",omitempty"`
}
