package lab

import (
	"cmp"
	"context"
	"errors"
)

// NodeUser is who Bobbin's node is on HDFS when root starts it. It is not HDFS's superuser.
const NodeUser = "yarn"

// SharedCacheRoot returns the shared cache's directory in HDFS.
func (l *Lab) SharedCacheRoot() string {
	return cmp.Or(l.Setting("yarn.sharedcache.root-dir"), "/sharedcache")
}

// makeSharedCache waits for the others, since the manager writes a file and lists the applications as it starts.
func (l *Lab) makeSharedCache(ctx context.Context) error {
	if err := l.await(ctx, func() error { return errors.Join(l.dataNodeReady(ctx), managerReady(ResourceManager)(l, ctx)) }); err != nil {
		return err
	}
	return l.makeDirOf(NodeUser, l.SharedCacheRoot())
}
