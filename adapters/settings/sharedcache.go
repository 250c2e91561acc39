package settings

import (
	"maps"

	"bobbin/adapters/settings/keys"
	"bobbin/adapters/sharedcache"
	"bobbin/domain"
	"bobbin/ports"
)

// readSharedCache needs the node's account. A cache that cannot be written stops no node, since no job depends on an upload.
func (r *reader) readSharedCache() {
	if !keys.SharedCache.In(r) {
		return
	}
	manager := keys.SharedCacheAddress.In(r)
	uploads := sharedcache.Options{
		FileSystems: r.fileSystemsFor(keys.SharedCacheRoot.In(r)), User: r.node.Host.HadoopUser(),
		Root:        keys.SharedCacheRoot.In(r),
		Levels:      int(keys.SharedCacheLevels.In(r)),
		Replication: uint16(keys.UploadReplication.In(r)),
		Manager:     manager.String(),
		Stall:       keys.UploadStall.In(r),
	}
	maps.Copy(uploads.FileSystems, r.security(keys.SharedCachePrincipal, keys.SharedCachePattern))
	rules := domain.SharedCache{
		Enabled: true, NonPublic: keys.UploadNonPublic.In(r),
		Wait: keys.UploadWait.In(r),
	}
	r.node.Workers[ports.LaneUpload] = int(keys.UploadThreads.In(r))
	if algorithm := keys.SharedCacheChecksum.In(r); algorithm != keys.SharedCacheChecksum.Default {
		r.notice("Bobbin uploads nothing to the shared cache: its checksum is SHA-256, and the cache's is " + algorithm)
	} else if err := uploads.Check(); err != nil {
		r.notice("Bobbin uploads nothing to the shared cache: " + err.Error())
	} else {
		r.node.Uploads, r.node.Core.SharedCache = uploads, rules
		r.node.Host.PublicUploads, r.node.Host.TenantUploads = true, rules.NonPublic
	}
}
