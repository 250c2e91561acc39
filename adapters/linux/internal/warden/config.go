package warden

import (
	"cmp"
	"io"
	"os"
	"time"

	"bobbin/adapters/kerberos"
	"bobbin/adapters/launcher"
	"bobbin/adapters/linux/internal/limit"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/shape"
	"bobbin/domain"
	"bobbin/domain/images"
	"bobbin/domain/pool"
)

// Config says what a warden may touch, and what its containers are told. It comes from root, never from the node.
type Config struct {
	// StateDir holds the node's store and the warden's own records. One node at a time can use it.
	StateDir           string
	LocalDirs, LogDirs []string
	// Disks has the limits that downloads stop short of.
	Disks domain.DiskRules
	// DiskPatience is how long a disk may take over a check before it counts as hung. Zero means a minute.
	DiskPatience time.Duration
	// HadoopState, unless empty, is the store of Hadoop's node, which is retired when its directories are taken over.
	HadoopState string

	// Node is the account of the node. It owns the public cache and retained logs, and without root runs the containers.
	// With root they run as [pool.SharedUID], unless one of the next three says who does.
	Node Account
	// Pool needs root.
	Pool []Account
	// LocalUser, unless nil, runs all containers when there is no pool. It needs root, and an account with its name.
	LocalUser *Account
	// AsSubmitter runs each container as its submitter's own account when there is no pool. It needs root.
	AsSubmitter bool
	// BannedUsers may neither submit nor be run as. Nor may a uid below MinUID be run as, unless SystemUsers names it.
	BannedUsers, SystemUsers []string
	MinUID                   uint32
	// WritablePaths are writable for pool users, to whom the rest of the host is read-only.
	// What a uid owns there goes to the node's account when the uid is scrubbed.
	WritablePaths []string
	// ScratchDirs are where jobs expect to keep temporary files. For pool users they are private, as /tmp is. They may have [Submitter] in them.
	ScratchDirs []string
	// CgroupRoot is the v2 cgroup beneath which cgroups are made. The default is the caller's own.
	CgroupRoot string
	// Limits need root. Delegated means that the process may move itself into a leaf of its cgroup to get v2's controllers.
	Limits    limit.Rules
	Delegated bool
	// Temporary means that no node will have this state directory again, so even the tags' cgroups go at the end.
	Temporary bool
	// Recovers keeps this node's uids from other nodes on the host even while it is down.
	Recovers bool

	// Tagging and Shaping need root.
	Tagging Tagging
	Shaping shape.Config
	// Loopback is private only with root, and an account for each submitter.
	Loopback Loopback
	// GPUs is nil unless they are leased. The bar needs root.
	GPUs *GPUs
	// Warn, unless nil, is told what is amiss but stops nothing.
	Warn func(string)

	// Images need root.
	Images images.Rules

	// JVM is nil without Java services.
	JVM *JVM

	Environment Environment
	DebugInfo   DebugInfo
	// FileSystems are Hadoop's settings for reaching file systems.
	FileSystems map[string]string
	// Kerberos, unless nil, is the node's login, and KerberosUser its short name. Its keytab is among SecretFiles.
	Kerberos     *kerberos.Options
	KerberosUser string
	// SecretFiles are the absolute paths of the keytabs and key stores that the node may have read.
	SecretFiles []string
	// PublicUploads lets the node have PUBLIC resources opened for the shared cache, and TenantUploads all others.
	PublicUploads, TenantUploads bool

	// CallerFiles has file: sources opened with this process's rights and not the tenant's.
	// It is for a node whose only client is the user who started it.
	CallerFiles bool
	// Console, unless nil, gives the writers that a container's output goes to in place of prelaunch.out and prelaunch.err.
	Console func(domain.ContainerID) (stdout, stderr io.Writer)
	// Progress, unless nil, is a pipe to which workers write lines of "RESOURCE DONE TOTAL", in bytes. The total is negative if it is not known.
	Progress *os.File
}

// HadoopUser returns who the node is to HDFS and to the SharedCacheManager.
func (c *Config) HadoopUser() string { return cmp.Or(c.KerberosUser, c.Node.Name, "yarn") }

// Account has no name if the host has no account with its uid. Containers are then shown one.
type Account = pool.Account

func asOwner(a Account) safefs.Owner { return safefs.Owner{UID: a.UID, GID: a.GID} }

// Environment is the node's share of each container's environment.
type Environment struct {
	Host           string
	Port, HTTPPort int
	// Services has the metadata of each auxiliary service that is built in.
	Services map[string][]byte
	// Home is HOME without a pool. A pool user gets a private one.
	Home string
	// Variables is the node's own environment.
	Variables map[string]string
	// Limits are set for each container. Umask, unless empty, is for those that run as under Hadoop's default executor.
	Limits []launcher.Limit
	Umask  string
	// Whitelist names the Variables that a container inherits unless it sets them.
	Whitelist []string
	// Admin values are appended to the container's, with a colon between.
	Admin map[string]string
	// AddOpens says whether <ADD_OPENS> expands, as Java 17 and later need.
	AddOpens bool
	// CallersPath leaves an inherited PATH as it is, for a node whose only client is the user who started it.
	CallersPath bool
	// ForcePath goes in front of each container's PATH.
	ForcePath string
	ErrorLog  ErrorLog
}
