package siteconf

// defaults has a value for each setting that Bobbin reads, unless it is unset by default, as
// yarn.nodemanager.bind-host and yarn.nodemanager.aux-services are.
var defaults = map[string]string{
	"fs.defaultFS":                   "file:///",
	"hadoop.rpc.protection":          "authentication",
	"hadoop.security.authentication": "simple",
	"hadoop.tmp.dir":                 "/tmp/hadoop-${user.name}",

	"dfs.namenode.kerberos.principal.pattern":    "*",
	"hadoop.security.auth_to_local.mechanism":    "hadoop",
	"ipc.client.fallback-to-simple-auth-allowed": "false",
	"yarn.nodemanager.keytab":                    "/etc/krb5.keytab",

	"hadoop.security.secret-manager.key-generator.algorithm": "HmacSHA1",

	"hadoop.security.group.mapping":                    "org.apache.hadoop.security.JniBasedUnixGroupsMappingWithFallback",
	"hadoop.security.group.mapping.providers.combined": "true",
	"hadoop.security.groups.cache.secs":                "300",
	"hadoop.security.groups.negative-cache.secs":       "30",
	"hadoop.user.group.static.mapping.overrides":       "dr.who=;",

	"hadoop.security.group.mapping.ldap.connection.timeout.ms":         "60000",
	"hadoop.security.group.mapping.ldap.read.timeout.ms":               "60000",
	"hadoop.security.group.mapping.ldap.directory.search.timeout":      "10000",
	"hadoop.security.group.mapping.ldap.num.attempts":                  "3",
	"hadoop.security.group.mapping.ldap.num.attempts.before.failover":  "3",
	"hadoop.security.group.mapping.ldap.search.filter.user":            "(&(objectClass=user)(sAMAccountName={0}))",
	"hadoop.security.group.mapping.ldap.search.filter.group":           "(objectClass=group)",
	"hadoop.security.group.mapping.ldap.search.attr.member":            "member",
	"hadoop.security.group.mapping.ldap.search.attr.group.name":        "cn",
	"hadoop.security.group.mapping.ldap.search.group.hierarchy.levels": "0",
	"hadoop.security.group.mapping.ldap.posix.attr.uid.name":           "uidNumber",
	"hadoop.security.group.mapping.ldap.posix.attr.gid.name":           "gidNumber",

	"hadoop.registry.jaas.context":             "Client",
	"hadoop.registry.secure":                   "false",
	"hadoop.registry.zk.connection.timeout.ms": "15000",
	"hadoop.registry.zk.quorum":                "localhost:2181",
	"hadoop.registry.zk.retry.ceiling.ms":      "60000",
	"hadoop.registry.zk.retry.interval.ms":     "1000",
	"hadoop.registry.zk.retry.times":           "5",
	"hadoop.registry.zk.root":                  "/registry",
	"hadoop.registry.zk.session.timeout.ms":    "60000",

	"yarn.log-aggregation-enable":                            "false",
	"yarn.log-aggregation.enable-local-cleanup":              "true",
	"yarn.log-aggregation.file-formats":                      "TFile",
	"yarn.nodemanager.remote-app-log-dir":                    "/tmp/logs",
	"yarn.nodemanager.remote-app-log-dir-suffix":             "logs",
	"yarn.nodemanager.logaggregation.threadpool-size-max":    "100",
	"yarn.nodemanager.log-aggregation.compression-type":      "none",
	"yarn.nodemanager.log-aggregation.num-log-files-per-app": "30",

	"yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds":     "-1",
	"yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds.min": "3600",

	"yarn.log-aggregation.file-controller.TFile.class": "org.apache.hadoop.yarn.logaggregation.filecontroller.tfile.LogAggregationTFileController",
	"yarn.nodemanager.log-aggregation.policy.class":    "org.apache.hadoop.yarn.server.nodemanager.containermanager.logaggregation.AllContainerLogAggregationPolicy",

	"yarn.resourcemanager.delegation.token.max-lifetime":    "604800000",
	"yarn.nm.liveness-monitor.expiry-interval-ms":           "600000",
	"yarn.resourcemanager.address":                          "${yarn.resourcemanager.hostname}:8032",
	"yarn.resourcemanager.ha.enabled":                       "false",
	"yarn.resourcemanager.hostname":                         "0.0.0.0",
	"yarn.resourcemanager.resource-tracker.address":         "${yarn.resourcemanager.hostname}:8031",
	"yarn.resourcemanager.work-preserving-recovery.enabled": "true",

	"yarn.nodemanager.address":                              "${yarn.nodemanager.hostname}:0",
	"yarn.nodemanager.admin-env":                            "MALLOC_ARENA_MAX=$MALLOC_ARENA_MAX",
	"yarn.nodemanager.container-diagnostics-maximum-size":   "10000",
	"yarn.nodemanager.container-executor.class":             "org.apache.hadoop.yarn.server.nodemanager.DefaultContainerExecutor",
	"yarn.nodemanager.delete.debug-delay-sec":               "0",
	"yarn.nodemanager.delete.thread-count":                  "4",
	"yarn.nodemanager.duration-to-track-stopped-containers": "600000",
	"yarn.nodemanager.hostname":                             "0.0.0.0",
	"yarn.nodemanager.local-dirs":                           "${hadoop.tmp.dir}/nm-local-dir",
	"yarn.nodemanager.localizer.cache.target-size-mb":       "10240",
	"yarn.nodemanager.localizer.fetch.thread-count":         "4",
	"yarn.nodemanager.log-dirs":                             "${yarn.log.dir}/userlogs",
	"yarn.nodemanager.log.retain-seconds":                   "10800",
	"yarn.nodemanager.recovery.dir":                         "${hadoop.tmp.dir}/yarn-nm-recovery",
	"yarn.nodemanager.recovery.enabled":                     "false",
	"yarn.nodemanager.recovery.supervised":                  "false",
	"yarn.nodemanager.resource.cpu-vcores":                  "-1",
	"yarn.nodemanager.resource.memory-mb":                   "-1",
	"yarn.nodemanager.sleep-delay-before-sigkill.ms":        "250",
	"yarn.nodemanager.user-home-dir":                        "/home/",
	"yarn.nodemanager.webapp.address":                       "${yarn.nodemanager.hostname}:8042",

	"yarn.nodemanager.linux-container-executor.nonsecure-mode.limit-users": "true",
	"yarn.nodemanager.linux-container-executor.nonsecure-mode.local-user":  "nobody",

	"yarn.nodemanager.container.stderr.pattern":    "{*stderr*,*STDERR*}",
	"yarn.nodemanager.container.stderr.tail.bytes": "4096",

	"yarn.nodemanager.local-cache.max-files-per-directory": "8192",
	"yarn.nodemanager.localizer.cache.cleanup.interval-ms": "600000",

	"yarn.nodemanager.disk-health-checker.enable":                                   "true",
	"yarn.nodemanager.disk-health-checker.interval-ms":                              "120000",
	"yarn.nodemanager.disk-health-checker.disk-utilization-threshold.enabled":       "true",
	"yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": "90.0",
	"yarn.nodemanager.disk-health-checker.disk-free-space-threshold.enabled":        "true",
	"yarn.nodemanager.disk-health-checker.min-free-space-per-disk-mb":               "0",

	"yarn.nodemanager.container-monitor.enabled":                              "true",
	"yarn.nodemanager.linux-container-executor.cgroups.strict-resource-usage": "false",
	"yarn.nodemanager.pmem-check-enabled":                                     "true",
	"yarn.nodemanager.resource-monitor.interval-ms":                           "3000",
	"yarn.nodemanager.resource.memory.enforced":                               "true",
	"yarn.nodemanager.resource.percentage-physical-cpu-limit":                 "100",
	"yarn.nodemanager.vmem-pmem-ratio":                                        "2.1",

	"yarn.nodemanager.network-tagging-handler.enabled":          "false",
	"yarn.nodemanager.resource.network.enabled":                 "false",
	"yarn.nodemanager.resource.network.interface":               "eth0",
	"yarn.nodemanager.resource.network.outbound-bandwidth-mbit": "1000",

	"mapreduce.shuffle.port":                          "13562",
	"mapreduce.shuffle.max.connections":               "0",
	"mapreduce.shuffle.ssl.enabled":                   "false",
	"mapreduce.shuffle.connection-keep-alive.enable":  "false",
	"mapreduce.shuffle.connection-keep-alive.timeout": "5",

	"hadoop.ssl.enabled.protocols":   "TLSv1.2",
	"hadoop.ssl.require.client.cert": "false",
	"hadoop.ssl.client.conf":         "ssl-client.xml",
	"hadoop.ssl.server.conf":         "ssl-server.xml",

	"hadoop.http.authentication.type":                     "simple",
	"hadoop.security.instrumentation.requires.admin":      "false",
	"hadoop.http.authentication.simple.anonymous.allowed": "true",
	"hadoop.http.authentication.token.validity":           "36000",
	"hadoop.http.authentication.kerberos.principal":       "HTTP/_HOST@LOCALHOST",
	"hadoop.http.authentication.kerberos.keytab":          "${user.home}/hadoop.keytab",
	"hadoop.http.staticuser.user":                         "dr.who",

	"yarn.acl.enable":                        "false",
	"yarn.admin.acl":                         "*",
	"yarn.http.policy":                       "HTTP_ONLY",
	"yarn.nodemanager.webapp.https.address":  "0.0.0.0:8044",
	"yarn.webapp.filter-entity-list-by-user": "false",

	"yarn.sharedcache.enabled":                        "false",
	"yarn.sharedcache.root-dir":                       "/sharedcache",
	"yarn.sharedcache.nested-level":                   "3",
	"yarn.sharedcache.checksum.algo.impl":             "org.apache.hadoop.yarn.sharedcache.ChecksumSHA256Impl",
	"yarn.sharedcache.nm.uploader.replication.factor": "10",
	"yarn.sharedcache.nm.uploader.thread-count":       "20",
	"yarn.sharedcache.uploader.server.address":        "0.0.0.0:8046",

	"yarn.nodemanager.env-whitelist": "JAVA_HOME,HADOOP_COMMON_HOME,HADOOP_HDFS_HOME,HADOOP_CONF_DIR," +
		"CLASSPATH_PREPEND_DISTCACHE,HADOOP_YARN_HOME,HADOOP_HOME,PATH,LANG,TZ",

	// Hadoop has none of the rest.
	"yarn.nodemanager.linux-container-executor.secure-mode.use-pool-user":    "false",
	"yarn.nodemanager.linux-container-executor.secure-mode.pool-user-prefix": "user",
	"yarn.nodemanager.linux-container-executor.secure-mode.pool-user-count":  "-1",

	"bobbin.container.max-processes": "8192",
	"bobbin.log.format":              "text",
	"bobbin.log.level":               "info",
	"bobbin.recording.max-mb":        "32",
	"bobbin.pool.wait-ms":            "30000",

	"bobbin.tags.by": "auto",

	"bobbin.log-aggregation.stall-ms": "120000",

	"bobbin.localizer.schemes": "file,hdfs,viewfs,webhdfs,swebhdfs,http,https,s3a",

	"bobbin.sharedcache.manager.principal": "${yarn.resourcemanager.principal}",
	"bobbin.sharedcache.upload-non-public": "true",
	"bobbin.sharedcache.upload-stall-ms":   "120000",
	"bobbin.sharedcache.upload-wait-ms":    "60000",
}
