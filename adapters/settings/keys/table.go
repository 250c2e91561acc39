package keys

const (
	hadoopNode  = "org.apache.hadoop.yarn.server.nodemanager."
	jsonMapping = hadoopNode + "containermanager.linux.resources.NetworkTagMappingJsonManager|NetworkTagMappingJsonManager"
)

// These keys of the table are read to word a warning or a refusal.
var (
	AllowedRuntimes = new(topic).list(Prefix+"runtime.linux.allowed-runtimes", "", "")
	ResourcePlugins = new(topic).list(Prefix+"resource-plugins", "", "")
)

// table has every key of Hadoop 3.5.0's NodeManager that Bobbin does not honour, whether or not yarn-default.xml lists it.
var table = [][]Key{
	needless("no Java process fetches resources", "container-localizer.java.opts", "container-localizer.admin.java.opts",
		"container-localizer.java.opts.add-exports-as-default", "container-localizer.log.level",
		"localizer.address", "localizer.client.thread-count"),
	needless("Bobbin has no such threads or dispatcher", "container-manager.thread-count", "log.deletion-threads-count", "dispatcher.metric.enable"),
	needless("the warden does the work of the container-executor program", "linux-container-executor.path", "linux-container-executor.group"),
	needless("Bobbin finds the cgroup hierarchies itself, and works beneath bobbin.cgroup.root",
		"linux-container-executor.resources-handler.class", "linux-container-executor.cgroups.hierarchy",
		"linux-container-executor.cgroups.mount", "linux-container-executor.cgroups.mount-path",
		"linux-container-executor.cgroups.v2.enabled", "linux-container-executor.cgroups.v2.mount-path", "resource.cpu.enabled"),
	needless("Bobbin waits for a container's cgroup to empty, not for a time", "process-kill-wait.ms",
		"container-executor.exit-code-file.timeout-ms",
		"linux-container-executor.cgroups.delete-delay-ms", "linux-container-executor.cgroups.delete-timeout-ms"),
	needless("use is measured by cgroups, which count a shared page once", "resource-calculator.class",
		"container-monitor.resource-calculator.class", "container-monitor.process-tree.class",
		"container-monitor.procfs-tree.smaps-based-rss.enabled"),
	needless("the timeline collector reaches the node without a port", "collector-service.address", "collector-service.thread-count"),
	needless("the store reuses its pages", "recovery.compaction-interval-secs"),
	needless("only readers of aggregated logs use it", "remote-app-log-dir-include-older"),
	needless("the web server's identity comes from hadoop.http.authentication.kerberos.principal and keytab",
		"webapp.spnego-principal", "webapp.spnego-keytab-file"),
	needless("no web route changes anything", "webapp.rest-csrf.enabled", "webapp.rest-csrf.custom-header", "webapp.rest-csrf.methods-to-ignore"),
	needless("it is for Windows", "windows-container.memory-limit.enabled", "windows-container.cpu-limit.enabled",
		"windows-secure-container-executor.group"),
	needless("Hadoop's node sets it for its own use", "good-local-dirs", "good-log-dirs"),

	stops("it asks that no container run on the bare host, and Bobbin has no Docker, runC or other runtime", "runtime.linux.type=default"),
	stops("Bobbin puts no Java security manager on containers; pool users confine them instead", "runtime.linux.sandbox-mode=disabled"),
	stops("ApplicationMasters would look for a proxy on this node, and Bobbin has none", "amrmproxy.enabled=false", "distributed-scheduling.enabled=false"),
	stops("Bobbin loads no Java class, and has only its own counterpart of Hadoop's default",
		"containers-launcher.class="+hadoopNode+"containermanager.launcher.ContainersLauncher"),
	stops("Bobbin loads no Java class, and reads only the file of Hadoop's own tag mapping",
		"network-tagging.mapping-mamager.class="+jsonMapping, "network-tagging.mapping-manager.class="+jsonMapping), // the first is Hadoop's spelling

	permits("Bobbin has no Docker, runC or other runtime, and refuses a container that asks for one", "runtime.linux.allowed-runtimes=default"),
	permits("the node offers no GPUs, FPGAs or other devices, and keeps no container from those of the host",
		"resource-plugins", "pluggable-device-framework.enabled=false"),
	permits("CSI volumes are for Docker containers, which Bobbin refuses", "csi-driver.names"),
	permits("each container is held to its own memory, even while the node has more to spare", "elastic-memory-control.enabled=false"),
	permits("Bobbin reads no manifest, has only the services in aux-services, and refuses a container that asks for another", "aux-services.manifest.enabled=false"),
	warns("Bobbin has a fixed rule for submitters' names, and bars only those in banned.users",
		"linux-container-executor.nonsecure-mode.user-pattern=^[_.A-Za-z0-9][-@_.A-Za-z0-9]{0,255}?[$]?$"),
	warns("Bobbin calls no Java listener", "container-state-transition-listener.classes"),
	warns("containers are not bound to NUMA nodes", "numa-awareness.enabled=false"),
	warns("disk traffic is not shared out", "resource.disk.enabled=false"),
	warns("containers have a hard memory limit, with no soft one and no swap",
		"resource.memory.cgroups.soft-limit-percentage=100", "resource.memory.cgroups.swappiness=0"),
	warns("Bobbin copies neither the launch script nor a listing into the logs; bobbin explain tells of a launch",
		"log-container-debug-info.enabled=false", "log-container-debug-info-on-error.enabled=false"),
	warns("containers' log directories are closed to other accounts", "default-container-executor.log-dirs.permissions=710|750"),
	warns("Bobbin tries the ResourceManager every second, and never gives up",
		"resourcemanager.connect.max-wait.ms=-1", "resourcemanager.connect.retry-interval.ms=1000"),
	warns("Bobbin joins a ResourceManager of any version", "resourcemanager.minimum.version=NONE"),
	warns("nothing goes to Hadoop's metrics sinks", "container-metrics.enable=false"),
	warns("only the node's own pages may frame its pages", "webapp.xfs-filter.xframe-options=SAMEORIGIN"),
	warns("containers get processor time by their cgroups' weights, which niceness does not change", "container-executor.os.sched.priority.adjustment=0"),
	warns("Bobbin has one check of a disk", "disk-validator=basic"),
	warns("a disk is checked by writing to it", "disk-health-checker.working-dir-content-accessibility-validation.enabled=false"),
	warns("an opportunistic container is killed, never paused", "opportunistic-containers-use-pause-for-preemption=false"),

	dormant("runtime.linux.*", "resource-plugins.*", "pluggable-device-framework.device-classes", "csi-driver.*", "csi-driver-adaptor.*",
		"aux-services.manifest", "aux-services.manifest.reload-ms", "amrmproxy.*", "least-load-policy-selector.*", "elastic-memory-control.*", "numa-awareness.*",
		"container-metrics.period-ms", "container-metrics.unregister-delay-ms"),
}
