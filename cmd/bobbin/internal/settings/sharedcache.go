package settings

import (
	"maps"
	"math"
	"net"
	"strconv"
	"time"

	"bobbin/adapters/sharedcache"
	"bobbin/domain"
	"bobbin/ports"
)

const (
	sharedCache    = "yarn.sharedcache."
	sha256Checksum = "org.apache.hadoop.yarn.sharedcache.ChecksumSHA256Impl"
)

// readSharedCache needs the node's account. A cache that cannot be written stops no node, since no job depends on an upload.
func (r *reader) readSharedCache() {
	if !r.Bool(sharedCache + "enabled") {
		return
	}
	host, port := r.address(sharedCache+"uploader.server.address", 8046)
	uploads := sharedcache.Options{
		FileSystems: r.fileSystems(), User: r.node.Host.HadoopUser(),
		Root:        r.String(sharedCache + "root-dir"),
		Levels:      int(r.between(sharedCache+"nested-level", math.MinInt32, 64)),
		Replication: uint16(r.between(sharedCache+"nm.uploader.replication.factor", 1, math.MaxInt16)),
		Manager:     net.JoinHostPort(host, strconv.Itoa(port)),
		Stall:       r.duration("bobbin.sharedcache.upload-stall-ms", time.Millisecond),
	}
	maps.Copy(uploads.FileSystems, r.security(sharedcache.PrincipalKey))
	rules := domain.SharedCache{
		Enabled: true, NonPublic: r.Bool("bobbin.sharedcache.upload-non-public"),
		Wait: r.duration("bobbin.sharedcache.upload-wait-ms", time.Millisecond),
	}
	r.node.Workers[ports.LaneUpload] = int(r.between(sharedCache+"nm.uploader.thread-count", 1, 1024))
	if algorithm := r.String(sharedCache + "checksum.algo.impl"); algorithm != sha256Checksum {
		r.notice("Bobbin uploads nothing to the shared cache: its checksum is SHA-256, and the cache's is " + algorithm)
	} else if err := uploads.Check(); err != nil {
		r.notice("Bobbin uploads nothing to the shared cache: " + err.Error())
	} else {
		r.node.Uploads, r.node.Core.SharedCache = uploads, rules
		r.node.Host.PublicUploads, r.node.Host.TenantUploads = true, rules.NonPublic
	}
}
