package keys

// How much a container may log.
var (
	LimitLogs      = logLimits.flag("yarn.nodemanager.container-log-monitor.enable", "false", "Whether a container is killed for the size of its logs.")
	LimitLogsEvery = logLimits.millis("yarn.nodemanager.container-log-monitor.interval-ms", "60000", positive, "The time between measurements of its logs.")
	LogDirBytes    = logLimits.whole("yarn.nodemanager.container-log-monitor.dir-size-limit-bytes", "1000000000", 0, 1<<60, "How much it may have in one log directory.")
	LogBytes       = logLimits.whole("yarn.nodemanager.container-log-monitor.total-size-limit-bytes", "10000000000", 0, 1<<60, "How much it may have in all of them.")
)

// What becomes of containers' logs.
var (
	LogRetention        = logs.seconds("yarn.nodemanager.log.retain-seconds", "10800", notNegative, "How long a finished application's logs stay on the node, if they are not aggregated.")
	DeleteLargeLogs     = logs.flag("yarn.nodemanager.log.trigger.delete.by-size.enabled", "false", "Whether such logs are deleted at once if they are large.")
	LargeLogs           = logs.size("yarn.nodemanager.log.delete.threshold", "100g", "How many bytes of an application's logs on the node count as large.")
	Aggregate           = logs.flag("yarn.log-aggregation-enable", "false", "Whether [logs are saved](../guides/logs.md) to a file system of the cluster.")
	LogRoot             = logs.text("yarn.nodemanager.remote-app-log-dir", "/tmp/logs", "The directory that they are saved in, on `hdfs:`, `viewfs:` or `file:`, or in an [object store](../guides/stores.md).")
	LogSuffix           = logs.text("yarn.nodemanager.remote-app-log-dir-suffix", "logs", "What the name of the directory beneath each user's is made from.")
	LogGroup            = logs.text("yarn.nodemanager.remote-app-log-dir.groupname", "", "The group of a root that the node has to make, in place of the node's own.")
	LogThreads          = logs.count("yarn.nodemanager.logaggregation.threadpool-size-max", 100, "How many applications' logs are saved at once.")
	LogCompression      = logs.text("yarn.nodemanager.log-aggregation.compression-type", "none", "Whether saved logs have `none` or `gz`; `lzo` is written as `gz`.")
	MaxLogFiles         = logs.count("yarn.nodemanager.log-aggregation.num-log-files-per-app", 30, "How many rolled files the node keeps for an application.")
	LogPolicy           = logs.text("yarn.nodemanager.log-aggregation.policy.class", "org.apache.hadoop.yarn.server.nodemanager.containermanager.logaggregation.AllContainerLogAggregationPolicy", "Which containers' logs are saved, unless the application says; a class of the site's own means all.")
	LogPolicyParameters = logs.text("yarn.nodemanager.log-aggregation.policy.parameters", "", "That policy's parameters.")
	RollEvery           = logs.seconds("yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds", "-1", anySign, "How often a running application's logs are saved; 0 or less is only at its end.")
	LeastRoll           = logs.seconds("yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds.min", "3600", anySign, "The time to which a shorter interval is raised.")
	DebugRolling        = logs.flag("yarn.nodemanager.log-aggregation.debug-enabled", "", "Whether a shorter interval is taken as it is.")
	LogFormats          = logs.list("yarn.log-aggregation.file-formats", "TFile", "The names of the formats, of which the node writes the first.")
	FormatClass         = logs.text("yarn.log-aggregation.file-controller.*.class", "", "The class of that format, which is TFile's or the indexed one's.")
	TFileClass          = logs.text("yarn.log-aggregation.file-controller.TFile.class", "org.apache.hadoop.yarn.logaggregation.filecontroller.tfile.LogAggregationTFileController", "The class of the default format.")
	FormatRoot          = logs.text("yarn.log-aggregation.*.remote-app-log-dir", "", "The directory for that format, in place of the general one.")
	FormatSuffix        = logs.text("yarn.log-aggregation.*.remote-app-log-dir-suffix", "", "The suffix for that format, in place of the general one and the format's name.")
	CleanLocalLogs      = logs.flag("yarn.log-aggregation.enable-local-cleanup", "true", "Whether saved logs leave the node at once, and not after their retention.")
	LogStatusMillis     = logs.count("yarn.log-aggregation-status.time-out.ms", 600000, "For how many milliseconds the node remembers how an application's saving went.")
	LogLayout           = logs.exactChoice("bobbin.log-aggregation.layout", "auto", "auto|plain|by-format|buckets", "How directories are laid out beneath the root; `auto` goes by the ResourceManager's version.").orElse("auto")
	LogStall            = logs.millis("bobbin.log-aggregation.stall-ms", "120000", notNegative, "How long the saving of logs may make no progress.")
)
