package lab

import (
	"cmp"
	"context"
	"errors"
	"net"
)

// NodeUser is who Bobbin's node is on HDFS when root starts it. It is not HDFS's superuser.
const NodeUser = "yarn"

// SharedCacheRoot returns the shared cache's directory in HDFS.
func (l *Lab) SharedCacheRoot() string {
	return cmp.Or(l.Setting("yarn.sharedcache.root-dir"), "/sharedcache")
}

// makeSharedCache waits for the others, since the manager writes a file and lists the applications as it starts.
func (l *Lab) makeSharedCache(ctx context.Context) error {
	if err := l.await(ctx, func() error { return errors.Join(l.dataNodeReady(ctx), l.resourceManagerReady(ctx)) }); err != nil {
		return err
	}
	client, err := l.Superuser()
	if err != nil {
		return err
	}
	defer client.Close()
	if err := client.MkdirAll(l.SharedCacheRoot(), 0o755); err != nil {
		return err
	}
	return client.Chown(l.SharedCacheRoot(), NodeUser, NodeUser)
}

// sharedCacheReady tries the web server, which is the last of the manager's services to start.
func (l *Lab) sharedCacheReady(ctx context.Context) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", l.Setting("yarn.sharedcache.webapp.address"))
	if err != nil {
		return err
	}
	return conn.Close()
}
