package lab

import "path/filepath"

// listeners are the settings that hold an address. Each gets one port of the lab's block.
var listeners = []string{
	"dfs.namenode.rpc-address",
	"dfs.namenode.http-address",
	"dfs.namenode.https-address",
	"dfs.datanode.address",
	"dfs.datanode.ipc.address",
	"dfs.datanode.http.address",
	"yarn.resourcemanager.address",
	"yarn.resourcemanager.admin.address",
	"yarn.resourcemanager.resource-tracker.address",
	"yarn.resourcemanager.scheduler.address",
	"yarn.resourcemanager.webapp.address",
	"yarn.nodemanager.address",
	"yarn.nodemanager.localizer.address",
	"yarn.nodemanager.webapp.address",
	"yarn.sharedcache.admin.address",
	"yarn.sharedcache.client-server.address",
	"yarn.sharedcache.uploader.server.address",
	"yarn.sharedcache.webapp.address",
}

// clusterSettings describes a cluster of one host that lives in dir.
func clusterSettings(dir string, ports *portBlock) map[string]string {
	classPath := filepath.Join(dir, "conf") + "," + filepath.Join(dir, "lib", "*")
	settings := map[string]string{
		"hadoop.tmp.dir": filepath.Join(dir, "data"),

		"dfs.replication":                 "1",
		"dfs.datanode.hostname":           "localhost",
		"dfs.namenode.safemode.extension": "0",

		"yarn.resourcemanager.hostname":   "localhost",
		"yarn.application.classpath":      classPath,
		"mapreduce.application.classpath": classPath,
		"mapreduce.framework.name":        "yarn",

		// One queue that hands out many small containers in a single heartbeat.
		"yarn.scheduler.minimum-allocation-mb":                                     "16",
		"yarn.scheduler.capacity.root.queues":                                      "default",
		"yarn.scheduler.capacity.root.default.capacity":                            "100",
		"yarn.scheduler.capacity.maximum-am-resource-percent":                      "1",
		"yarn.scheduler.capacity.per-node-heartbeat.maximum-container-assignments": "-1",
		"yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments": "1000",

		"yarn.nodemanager.hostname":            "localhost",
		"yarn.nodemanager.local-dirs":          filepath.Join(dir, "node", "local"),
		"yarn.nodemanager.log-dirs":            filepath.Join(dir, "node", "logs"),
		"yarn.nodemanager.resource.memory-mb":  "16384",
		"yarn.nodemanager.resource.cpu-vcores": "16",
		"yarn.nodemanager.vmem-check-enabled":  "false",

		"yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": "99",
	}
	for index, key := range listeners {
		settings[key] = ports.address(index)
	}
	settings["fs.defaultFS"] = "hdfs://" + settings["dfs.namenode.rpc-address"]
	if isRoot() { // only Bobbin reads these
		settings["yarn.nodemanager.linux-container-executor.secure-mode.use-pool-user"] = "true"
		settings["bobbin.pool.uid-range"] = "1900100000-1900100015"
	}
	return settings
}
