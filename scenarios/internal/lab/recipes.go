package lab

import (
	"context"
	"os/exec"
	"slices"
)

const (
	nameNodeClass = "org.apache.hadoop.hdfs.server.namenode.NameNode"
	managerClass  = "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager"
)

// recipe says how to bring one of Hadoop's daemons up.
type recipe struct {
	command []string
	needs   []Daemon // must be running, or be started by the same call
	prepare func(*Lab, context.Context) error
	ready   func(*Lab, context.Context) error
}

// The workers start alongside their masters. Quick retries keep them from backing off meanwhile.
var eagerConnect = []string{"-Dipc.client.connect.retry.interval=200", "-Dipc.client.connect.max.retries=1200"}

// Under Kerberos a ResourceManager chooses its own key for each connection, and a NameNode takes the client's.
var managerCommand = []string{"-Dsun.security.krb5.acceptor.subkey=true", managerClass}

var recipes = map[Daemon]recipe{
	NameNode:       {command: []string{nameNodeClass}, prepare: (*Lab).formatHDFS, ready: nameNodeReady(NameNode)},
	SecondNameNode: {command: []string{nameNodeClass}, prepare: (*Lab).formatHDFS, ready: nameNodeReady(SecondNameNode)},
	DataNode: {
		command: append([]string{"org.apache.hadoop.hdfs.server.datanode.DataNode"}, eagerConnect...),
		needs:   []Daemon{NameNode},
		ready:   (*Lab).dataNodeReady,
	},
	ResourceManager:       {command: managerCommand, ready: managerReady(ResourceManager)},
	SecondResourceManager: {command: managerCommand, ready: managerReady(SecondResourceManager)},
	NodeManager: {
		command: append([]string{"org.apache.hadoop.yarn.server.nodemanager.NodeManager"}, eagerConnect...),
		needs:   []Daemon{ResourceManager},
		ready:   (*Lab).nodeManagerReady,
	},
	SharedCacheManager: {
		command: []string{"org.apache.hadoop.yarn.server.sharedcachemanager.SharedCacheManager"},
		needs:   []Daemon{DataNode, ResourceManager},
		prepare: (*Lab).makeSharedCache,
		ready:   listensAt("yarn.sharedcache.webapp.address"), // the last of its services to start
	},
	ZooKeeper: {prepare: (*Lab).writeZooKeeperConf, ready: listensAt(zooKeeperKey)},
	KDC:       {prepare: (*Lab).createRealm, ready: listensAt(kdcKey)},
}

func (l *Lab) commandOf(ctx context.Context, daemon Daemon) *exec.Cmd {
	switch daemon {
	case KDC:
		return l.kerberosTool(ctx, "krb5kdc", "-n")
	case ZooKeeper:
		return l.zooKeeperCommand(ctx)
	case NodeManager: // its containers inherit from it, so it gets nothing of this process's
		cmd := l.java(ctx, slices.Concat(l.launcherProperties(), recipes[daemon].command)...)
		cmd.Env = l.launcherEnv()
		return cmd
	default:
		cmd := l.java(ctx, slices.Concat(recipes[daemon].command, l.memberFlags(daemon))...)
		cmd.Env = append(cmd.Environ(), "LAB_MEMBER="+memberIDs[daemon])
		return cmd
	}
}
