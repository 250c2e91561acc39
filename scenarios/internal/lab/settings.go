package lab

import (
	"net"
	"path/filepath"
)

const shufflePortKey = "mapreduce.shuffle.port"

// listeners are the settings that hold an address. Each gets one port of the lab's block.
var listeners = []string{
	"dfs.namenode.rpc-address",
	"dfs.namenode.http-address",
	"dfs.namenode.https-address",
	"dfs.datanode.address",
	"dfs.datanode.ipc.address",
	"dfs.datanode.http.address",
	"dfs.datanode.https.address",
	"yarn.resourcemanager.address",
	"yarn.resourcemanager.admin.address",
	"yarn.resourcemanager.resource-tracker.address",
	"yarn.resourcemanager.scheduler.address",
	"yarn.resourcemanager.webapp.address",
	"yarn.resourcemanager.webapp.https.address",
	"yarn.nodemanager.address",
	"yarn.nodemanager.localizer.address",
	"yarn.nodemanager.webapp.address",
	"yarn.nodemanager.webapp.https.address",
	"yarn.sharedcache.admin.address",
	"yarn.sharedcache.client-server.address",
	"yarn.sharedcache.uploader.server.address",
	"yarn.sharedcache.webapp.address",
}

// clusterSettings describes a cluster of one host that lives in dir.
func clusterSettings(dir string, ports *portBlock) map[string]string {
	settings := map[string]string{
		"hadoop.tmp.dir": filepath.Join(dir, "data"),

		"dfs.replication":                 "1",
		"dfs.datanode.hostname":           "localhost",
		"dfs.namenode.safemode.extension": "0",

		"yarn.resourcemanager.hostname": "localhost",
		"mapreduce.framework.name":      "yarn",

		// The class paths are Hadoop's defaults. MapReduce's needs one more variable, as Hadoop's set-up guide says.
		"yarn.nodemanager.env-whitelist": "JAVA_HOME,HADOOP_COMMON_HOME,HADOOP_HDFS_HOME,HADOOP_CONF_DIR," +
			"CLASSPATH_PREPEND_DISTCACHE,HADOOP_YARN_HOME,HADOOP_HOME,PATH,LANG,TZ,HADOOP_MAPRED_HOME",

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
	for _, key := range listeners {
		settings[key] = ports.take()
	}
	settings[shufflePortKey] = portOf(ports.take())
	settings["fs.defaultFS"] = "hdfs://" + settings["dfs.namenode.rpc-address"]
	if isRoot() { // only Bobbin reads these
		settings["yarn.nodemanager.linux-container-executor.secure-mode.use-pool-user"] = "true"
		settings["bobbin.pool.uid-range"] = "1900100000-1900100015"
	}
	return settings
}

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

// secondNodeSettings are those in which a second node on the host must differ from the first.
func secondNodeSettings(dir string, ports *portBlock) map[string]string {
	settings := map[string]string{
		"yarn.nodemanager.address":              ports.take(),
		"yarn.nodemanager.webapp.address":       ports.take(),
		"yarn.nodemanager.webapp.https.address": ports.take(),
		shufflePortKey:                          portOf(ports.take()),

		"yarn.nodemanager.local-dirs":   filepath.Join(dir, "node2", "local"),
		"yarn.nodemanager.log-dirs":     filepath.Join(dir, "node2", "logs"),
		"yarn.nodemanager.recovery.dir": filepath.Join(dir, "data", "node2"),
	}
	if isRoot() {
		settings["bobbin.pool.uid-range"] = "1900100016-1900100031"
	}
	return settings
}
