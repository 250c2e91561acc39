package keys

import "math"

// LargestPool is the most accounts that a pool may have.
const LargestPool = 65536

// Which accounts the node and its containers run as.
var (
	ExecutorClass = accounts.text("yarn.nodemanager.container-executor.class", "org.apache.hadoop.yarn.server.nodemanager.DefaultContainerExecutor", "How containers get an account [without a pool](../guides/pool.md#without-a-pool): as by Hadoop's default executor, or its Linux one.")
	LimitUsers    = accounts.flag("yarn.nodemanager.linux-container-executor.nonsecure-mode.limit-users", "true", "Whether the Linux executor, without Kerberos, runs all containers as one account.")
	LocalUser     = accounts.text("yarn.nodemanager.linux-container-executor.nonsecure-mode.local-user", "nobody", "The one account that all containers then run as.")
	UsePool       = accounts.flag("yarn.nodemanager.linux-container-executor.secure-mode.use-pool-user", "false", "Whether there is a pool, with or without Kerberos; if neither this nor the executor's class is set, there is a [built-in one](../guides/pool.md#three-kinds-of-pool).")
	PoolPrefix    = accounts.text("yarn.nodemanager.linux-container-executor.secure-mode.pool-user-prefix", "user", "Without a range, the pool is the accounts whose names are this and a number from 0.")
	PoolCount     = accounts.whole("yarn.nodemanager.linux-container-executor.secure-mode.pool-user-count", "-1", -1, LargestPool, "How many such accounts there are; -1 is one for each vcore.")
	UIDRange      = accounts.text("bobbin.pool.uid-range", "", "The pool as bare uids, `FIRST-LAST`, which no account or group may have.")
	PoolWait      = accounts.millis("bobbin.pool.wait-ms", "30000", notNegative, "How long a container waits for a uid before it is aborted; waits [vary](../guides/pool.md#a-lease), so that retries do not fall into step.")
	WritablePaths = accounts.list("bobbin.pool.writable-paths", "", "Directories on the host's local disks that pool users may write; NFS, FUSE and their kin are refused.")
	NodeUser      = accounts.text("bobbin.node.user", "", "The account that the node gives up root for; unset, it is `yarn`, or else the uid 2141000000, or 1900000000 if an earlier release gave the node's files that.")
)

// Who may run containers. These are keys of container-executor.cfg.
var (
	MinUID      = executorFile.whole("min.user.id", "1000", 0, math.MaxInt32, "The lowest uid that a container may have.")
	BannedUsers = executorFile.list("banned.users", "yarn,mapred,hdfs,bin", "Users who may run no container.")
	SystemUsers = executorFile.list("allowed.system.users", "", "Accounts that containers may run as, although their uids are too low.")
)

// What a container inherits, and how it ends.
var (
	EnvWhitelist    = containers.list("yarn.nodemanager.env-whitelist", "JAVA_HOME,HADOOP_COMMON_HOME,HADOOP_HDFS_HOME,HADOOP_CONF_DIR,CLASSPATH_PREPEND_DISTCACHE,HADOOP_YARN_HOME,HADOOP_HOME,PATH,LANG,TZ", "The node's variables that a container [inherits](environment.md), unless it sets them itself.")
	AdminEnv        = containers.text("yarn.nodemanager.admin-env", "MALLOC_ARENA_MAX=$MALLOC_ARENA_MAX", "Variables that every container gets, as `NAME=VALUE` with commas between.")
	AdminVariable   = containers.text("yarn.nodemanager.admin-env.*", "", "One such variable, whose value may have commas.")
	ForcePath       = containers.text("yarn.nodemanager.force.path", "", "What comes first in every container's `PATH`.")
	UserHome        = containers.text("yarn.nodemanager.user-home-dir", "/home/", "A container's `HOME`, if there is no pool.")
	KillGrace       = containers.millis("yarn.nodemanager.sleep-delay-before-sigkill.ms", "250", notNegative, "How long a container has between SIGTERM and SIGKILL.")
	RememberStopped = containers.millis("yarn.nodemanager.duration-to-track-stopped-containers", "600000", notNegative, "How long the node remembers a container that has ended.")
	MaxDiagnostics  = containers.whole("yarn.nodemanager.container-diagnostics-maximum-size", "10000", 0, 1<<30, "How long a container's diagnostics may be.")
	StderrPattern   = containers.text("yarn.nodemanager.container.stderr.pattern", "{*stderr*,*STDERR*}", "A glob for the log whose end goes into a failed container's diagnostics.")
	StderrTail      = containers.whole("yarn.nodemanager.container.stderr.tail.bytes", "4096", 1, 1<<20, "How many bytes of that log go there.")
	AddOpens        = containers.flag("bobbin.java.add-opens", "", "Whether `<ADD_OPENS>` expands, as Java 17 needs; unset, it does unless `$JAVA_HOME/release` names an older Java.")
)

// What a container may use.
var (
	PhysicalCheck        = limits.flag("yarn.nodemanager.pmem-check-enabled", "true", "Whether a container is [held to its memory](../guides/limits.md).")
	VirtualCheck         = limits.flag("yarn.nodemanager.vmem-check-enabled", "", "Whether a container is killed for its virtual memory; unlike in Hadoop, it is off unless set.")
	VirtualRatio         = limits.fraction("yarn.nodemanager.vmem-pmem-ratio", "2.1", 1, 1e6, "How many times its allocation a container's virtual memory may be.")
	MemoryCgroups        = limits.flag("yarn.nodemanager.resource.memory.enabled", "", "Whether Hadoop's other switch for the limit on memory counts.")
	MemoryEnforced       = limits.flag("yarn.nodemanager.resource.memory.enforced", "true", "With the key before it, whether a container is held to its memory.")
	CPUPercentage        = limits.whole("yarn.nodemanager.resource.percentage-physical-cpu-limit", "100", 1, 100, "The percentage of the node's processors that all containers together may use.")
	StrictUsage          = limits.flag("yarn.nodemanager.linux-container-executor.cgroups.strict-resource-usage", "false", "Whether a container is capped at its share of processors and bandwidth, even while more is idle.")
	Monitor              = limits.flag("yarn.nodemanager.container-monitor.enabled", "true", "Whether the node measures what containers use.")
	MonitorEvery         = limits.millis("yarn.nodemanager.container-monitor.interval-ms", "", anySign, "The time between those measurements, in place of the next key's.")
	ResourceMonitorEvery = limits.millis("yarn.nodemanager.resource-monitor.interval-ms", "3000", anySign, "The time between those measurements; 0 or less turns them off.")
	MaxProcesses         = limits.whole("bobbin.container.max-processes", "8192", 0, 1<<22, "How many processes and threads a container may have; 0 is no limit.")
	MaxDiskMB            = limits.whole("bobbin.container.max-disk-mb", "0", 0, 1<<40, "How much of the disks a container may use; 0 is no limit.")
	CgroupRoot           = limits.text("bobbin.cgroup.root", "", "The v2 cgroup beneath which Bobbin makes its own, in place of the one that it starts in.")
)

// Containers that wait, or run again.
var (
	QueueLength = queueing.whole("yarn.nodemanager.opportunistic-containers-max-queue-length", "0", math.MinInt32, math.MaxInt32, "How many opportunistic containers may wait for room.")
	QueuePolicy = queueing.exactChoice("yarn.nodemanager.opportunistic-containers-queue-policy", "BY_QUEUE_LEN", "BY_QUEUE_LEN|BY_RESOURCES", "Whether that queue is bounded by its length, or by the resources that its containers ask for.")
	RetryPause  = queueing.millis("yarn.nodemanager.container-retry-minimum-interval-ms", "1000", notNegative, "The least time before a failed container runs again.")
)

// Tags and shares of bandwidth.
var (
	Tagging         = network.flag("yarn.nodemanager.network-tagging-handler.enabled", "false", "Whether containers' packets are [tagged](../guides/tags.md) by submitter.")
	TagFile         = network.text("yarn.nodemanager.network-tagging.mapping-file.path", "", "The file that gives users and groups their tags, in place of `network-tags.json` in the configuration directory.")
	NetworkHandlers = network.list("yarn.nodemanager.resource.network.handler", "", "Hadoop's classes for tagging and for shaping, as another way to turn those on.")
	DesignTagFile   = network.text("yarn.nodemanager.resource.network.tag-mapping.file-path", "", "Another name for the key of the mapping file, which may also begin with a capital.")
	Shaping         = network.flag("yarn.nodemanager.resource.network.enabled", "false", "Whether containers' outbound bandwidth is shared out.")
	Interface       = network.text("yarn.nodemanager.resource.network.interface", "eth0", "The interface whose traffic is shaped.")
	TotalMbit       = network.whole("yarn.nodemanager.resource.network.outbound-bandwidth-mbit", "1000", 1, 10_000_000, "That interface's speed, in Mbit/s.")
	ContainersMbit  = network.whole("yarn.nodemanager.resource.network.outbound-bandwidth-yarn-mbit", "", 1, 10_000_000, "How much of that speed is for containers; unset, all of it is.")
	PrivateLoopback = network.flag("bobbin.container.private-loopback", "true", "Whether what a job binds to loopback is [its submitter's alone](isolation.md#loopback); setting it to `true` refuses a host that cannot give that.")
	TagsBy          = network.choice("bobbin.tags.by", "auto", "auto|classid|path", "Whether firewall rules know a tag by a class id, by a cgroup's path, or by each that the host has.").orElse("auto")
)
