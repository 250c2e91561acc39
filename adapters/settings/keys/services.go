package keys

import (
	"math"
	"time"
)

// The list of auxiliary services, and the keys of MapReduce's shuffle.
var (
	AuxServices      = services.list("yarn.nodemanager.aux-services", "", "The names of the [auxiliary services](../guides/services.md).")
	ServiceClass     = services.text("yarn.nodemanager.aux-services.*.class", "", "The Java class of the service with that name, which says what it is.")
	ServiceClassPath = services.text("yarn.nodemanager.aux-services.*.classpath", "", "That service's own class path, where Spark's looks for [its `spark-shuffle-site.xml`](../guides/spark.md#several-services).")

	ShufflePort        = shuffle.whole("mapreduce.shuffle.port", "13562", 0, 65535, "The shuffle's port; 0 is any that is free, which recovery does not allow.")
	ShuffleConnections = shuffle.whole("mapreduce.shuffle.max.connections", "0", math.MinInt64, math.MaxInt64, "How many authenticated connections are served at once; 0 is no limit.")
	ShuffleKeepAlive   = shuffle.flag("mapreduce.shuffle.connection-keep-alive.enable", "false", "Whether connections stay open even for reducers that do not ask.")
	ShuffleIdle        = shuffle.seconds("mapreduce.shuffle.connection-keep-alive.timeout", "5", anySign, "How long such a connection may be idle.")
	ShuffleSendfile    = shuffle.flag("mapreduce.shuffle.transferTo.allowed", "", "Whether large partitions go by `sendfile`.").orElse(true)
	ShuffleIndexMB     = shuffle.whole("mapreduce.reduce.shuffle.indexcache.mb", "", 0, 1<<20, "The size of the cache of map outputs' indexes.").orElse(10)
	ShuffleTLS         = shuffle.flag("mapreduce.shuffle.ssl.enabled", "false", "Whether the shuffle has TLS.")
)

// The keys of Tez's shuffle.
var (
	TezPort        = tez.whole("tez.shuffle.port", "", 0, 65535, "The port; 0 is any that is free, which recovery does not allow.").orElse(13563)
	TezConnections = tez.whole("tez.shuffle.max.connections", "", math.MinInt64, math.MaxInt64, "How many authenticated connections are served at once; 0 is no limit.").orElse(0)
	TezKeepAlive   = tez.flag("tez.shuffle.connection-keep-alive.enable", "", "Whether connections stay open even for tasks that do not ask.").orElse(false)
	TezIdle        = tez.seconds("tez.shuffle.connection-keep-alive.timeout", "", anySign, "How long such a connection may be idle.").orElse(5 * time.Second)
	TezSendfile    = tez.flag("tez.shuffle.transferTo.allowed", "", "Whether large partitions go by `sendfile`.").orElse(true)
	TezIndexMB     = tez.whole("tez.shuffle.indexcache.mb", "", 0, 1<<20, "The size of the cache of outputs' indexes.").orElse(10)
	TezTLS         = tez.flag("tez.shuffle.ssl.enabled", "", "Whether it has TLS.").orElse(false)
)

// The keys of services that run in a JVM.
var (
	ServiceRemoteClassPath = services.text("yarn.nodemanager.aux-services.*.remote-classpath", "", "A jar or an archive, such as one in HDFS, that is a Java service's class path instead.")
	ServiceSystemClasses   = services.list("yarn.nodemanager.aux-services.*.system-classes", "", "The classes that such a service takes from Hadoop, and not from its own class path.")
	JavaOptions            = services.text("bobbin.services.java.opts", "-Xmx1g", "Options for the JVM of [Java services](../guides/services.md).")
	JavaPatience           = services.seconds("bobbin.services.java.timeout", "120", positive, "How long that JVM may take to start, or over one call, before it is replaced.")
)

// The keys of Timeline Service v2.
var (
	Timeline         = timeline.flag("yarn.timeline-service.enabled", "", "Whether the cluster has a timeline service.")
	TimelineVersion  = timeline.list("yarn.timeline-service.version", "", "Its version; a node has a part only in version 2.")
	TimelineVersions = timeline.list("yarn.timeline-service.versions", "", "Its versions, if it has several.")
	TimelineWriter   = timeline.text("yarn.timeline-service.writer.class", "", "The class by which the collector stores entities; HBase's, unless it is set.")
	SystemMetrics    = timeline.flag("yarn.system-metrics-publisher.enabled", "", "Whether YARN's own daemons publish.")
	ContainerEvents  = timeline.flag("yarn.nodemanager.emit-container-events", "true", "Whether the node then publishes its containers' events and use.")
	CollectorKeytab  = timeline.text("yarn.timeline-service.http-authentication.kerberos.keytab", "", "The keytab of the collector's web server, of which the JVM gets a copy.")
	CollectorSecret  = timeline.text("yarn.timeline-service.http-authentication.signature.secret.file", "", "The secret of that server's cookies, likewise.")
)
