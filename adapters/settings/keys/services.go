package keys

import (
	"math"
	"time"
)

// The list of auxiliary services, and the keys of MapReduce's shuffle.
var (
	AuxServices      = services.list("yarn.nodemanager.aux-services", "", "The names of the [auxiliary services](../guides/shuffle.md).")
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
