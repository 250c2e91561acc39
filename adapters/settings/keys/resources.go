package keys

import "math"

// What the node keeps of containers' resources.
var (
	FilesPerDirectory = caches.whole("yarn.nodemanager.local-cache.max-files-per-directory", "8192", 37, math.MaxInt32, "How many entries a directory of a cache has, of which 36 may be its subdirectories.")
	CacheMB           = caches.whole("yarn.nodemanager.localizer.cache.target-size-mb", "10240", 0, 1<<40, "The size beyond which unused resources are [evicted](../guides/caches.md).")
	EvictEvery        = caches.millis("yarn.nodemanager.localizer.cache.cleanup.interval-ms", "600000", notNegative, "The time between evictions.")
	FetchThreads      = caches.whole("yarn.nodemanager.localizer.fetch.thread-count", "4", 1, 1024, "This many downloads, and 28 more, run at once, whatever their visibility.")
)

// Uploads to the cluster's shared cache.
var (
	SharedCache          = sharedCache.flag("yarn.sharedcache.enabled", "false", "Whether the node [uploads](../guides/caches.md#uploads) the resources that jobs mark for it.")
	SharedCacheRoot      = sharedCache.text("yarn.sharedcache.root-dir", "/sharedcache", "The cache's directory.")
	SharedCacheLevels    = sharedCache.whole("yarn.sharedcache.nested-level", "3", math.MinInt32, 64, "How many directories lie between the root and an entry.")
	SharedCacheChecksum  = sharedCache.text("yarn.sharedcache.checksum.algo.impl", "org.apache.hadoop.yarn.sharedcache.ChecksumSHA256Impl", "The cache's checksum; with any but SHA-256 the node uploads nothing.")
	SharedCacheAddress   = sharedCache.address("yarn.sharedcache.uploader.server.address", "0.0.0.0:8046", 8046, "Where the SharedCacheManager hears of uploads.")
	UploadReplication    = sharedCache.whole("yarn.sharedcache.nm.uploader.replication.factor", "10", 1, math.MaxInt16, "How many replicas an upload has.")
	UploadThreads        = sharedCache.whole("yarn.sharedcache.nm.uploader.thread-count", "20", 1, 1024, "How many uploads run at once.")
	SharedCachePrincipal = sharedCache.text("bobbin.sharedcache.manager.principal", "${yarn.resourcemanager.principal}", "What the SharedCacheManager must prove itself to be.")
	SharedCachePattern   = sharedCache.text("bobbin.sharedcache.manager.principal.pattern", "", "A glob that takes the place of that principal.")
	UploadNonPublic      = sharedCache.flag("bobbin.sharedcache.upload-non-public", "true", "Whether PRIVATE and APPLICATION resources are uploaded, which makes them readable by all.")
	UploadWait           = sharedCache.millis("bobbin.sharedcache.upload-wait-ms", "60000", notNegative, "How long a finished application's cleanup, and so its lease, waits for an upload.")
	UploadStall          = sharedCache.millis("bobbin.sharedcache.upload-stall-ms", "120000", notNegative, "How long an upload may make no progress.")
)

// Where resources may come from.
var (
	DefaultFS           = sources.text("fs.defaultFS", "file:///", "The file system of a path that names none.")
	Schemes             = sources.list("bobbin.localizer.schemes", "file,hdfs,viewfs,webhdfs,swebhdfs,http,https,s3a,s3,gs,abfs,abfss,wasb,wasbs", "The [schemes](sources.md) that are switched on.")
	TrustedCertificates = sources.text("bobbin.localizer.trusted-certificates", "", "A PEM file, which tenants can read, of authorities to trust besides the host's.")
	TrustedFileSystems  = sources.list("bobbin.localizer.trusted-filesystems", "", "URLs of further NameNodes that [PUBLIC resources](../guides/kerberos.md#who-reads-hdfs) may come from under Kerberos.")
	OpenPaths           = sources.list("bobbin.localizer.open-paths", "", "URLs of further directories in object stores that [jobs may download from](../guides/stores.md#what-jobs-may-download).")
	ClosedPaths         = sources.list("bobbin.localizer.closed-paths", "", "URLs of directories in object stores that they may not, besides the roots of aggregated logs.")
	StagingDir          = sources.text("yarn.app.mapreduce.am.staging-dir", "", "Where MapReduce puts a job's files, which is open to jobs if it is in an object store.")
	FrameworkPath       = sources.text("mapreduce.application.framework.path", "", "MapReduce's archive, which is open likewise.")
)

// The keys that adapters/fetch acts on. It gets them as text, so most need no name here.
var (
	_                  = hdfs.list("dfs.ha.namenodes.*", "", "The ids of that name service's NameNodes.")
	KeyProvider        = hdfs.text("hadoop.security.key.provider.path", "", "The KMS of [encryption zones](sources.md#encryption-zones), unless the job or the NameNode names one.")
	_                  = hdfs.flag("dfs.client.ignore.namenode.default.kms.uri", "", "Whether the NameNode's word on that is passed over.")
	_                  = hdfs.text("dfs.namenode.rpc-address", "", "The NameNode's address for calls.")
	_                  = hdfs.text("dfs.namenode.rpc-address.*", "", "The same for a name service, or one of its NameNodes.")
	_                  = hdfs.text("dfs.namenode.http-address", "", "The NameNode's address for `webhdfs:`.")
	_                  = hdfs.text("dfs.namenode.http-address.*", "", "The same for a name service, or one of its NameNodes.")
	_                  = hdfs.text("dfs.namenode.https-address", "", "The NameNode's address for `swebhdfs:`.")
	_                  = hdfs.text("dfs.namenode.https-address.*", "", "The same for a name service, or one of its NameNodes.")
	_                  = hdfs.flag("dfs.client.failover.resolve-needed.*", "", "Whether each address that a NameNode's host resolves to is a NameNode of that service.")
	_                  = hdfs.flag("dfs.client.failover.resolver.useFQDN.*", "", "Whether those NameNodes are then called by their names.").orElse(true)
	HDFSPolicy         = hdfs.text("dfs.http.policy", "", "Whether HDFS serves HTTP, HTTPS or both.")
	_                  = hdfs.flag("dfs.client.use.datanode.hostname", "", "Whether DataNodes are reached by their names, and not their addresses.")
	_                  = hdfs.flag("dfs.encrypt.data.transfer", "", "Whether blocks are encrypted on their way.")
	TransferProtection = hdfs.list("dfs.data.transfer.protection", "", "Which of `authentication`, `integrity` and `privacy` the transfer of blocks may have.")
	_                  = hdfs.text("fs.viewfs.mounttable.*", "", "The mount tables of `viewfs:`.")
	_                  = hdfs.flag("fs.viewfs.ignore.port.in.mount.table.name", "", "Whether a port in a URL is left out of its mount table's name.")
)
