package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
)

// NameService is the authority of a lab with two NameNodes.
const NameService = "lab"

// memberIDs are the names of the daemons of a pair in Hadoop's settings.
var memberIDs = map[Daemon]string{NameNode: "nn1", SecondNameNode: "nn2", ResourceManager: "rm1", SecondResourceManager: "rm2"}

// partners can stand in for a master that has died.
var partners = map[Daemon]Daemon{NameNode: SecondNameNode, ResourceManager: SecondResourceManager}

func (l *Lab) hasTwoManagers() bool { return l.Setting("yarn.resourcemanager.ha.enabled") == "true" }

func (l *Lab) hasTwoNameNodes() bool { return l.Setting("dfs.ha.namenodes."+NameService) != "" }

// pairUp moves the addresses under a prefix to the first member of a pair, and gives the second its own.
func (l *Lab) pairUp(prefix, first, second string) {
	for _, key := range listeners {
		if strings.HasPrefix(key, prefix) {
			l.settings[key+first], l.settings[key+second] = l.settings[key], l.ports.take()
			delete(l.settings, key)
		}
	}
}

func (l *Lab) pairManagers() {
	l.pairUp("yarn.resourcemanager.", ".rm1", ".rm2")
	zooKeeper := l.ports.take()
	maps.Copy(l.settings, map[string]string{
		zooKeeperKey: zooKeeper, "yarn.resourcemanager.zk-address": zooKeeper,

		"yarn.resourcemanager.ha.enabled":       "true",
		"yarn.resourcemanager.ha.rm-ids":        "rm1,rm2",
		"yarn.resourcemanager.cluster-id":       "lab",
		"yarn.resourcemanager.recovery.enabled": "true",
		"yarn.resourcemanager.store.class":      "org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore",

		// These hurry Java's clients and the new ResourceManager. Bobbin reads none of them.
		"yarn.client.failover-sleep-base-ms":                               "200",
		"yarn.client.failover-sleep-max-ms":                                "1000",
		"yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms": "2000",
	})
}

func (l *Lab) pairNameNodes() {
	l.pairUp("dfs.namenode.", "."+NameService+".nn1", "."+NameService+".nn2")
	maps.Copy(l.settings, map[string]string{
		"fs.defaultFS":                    "hdfs://" + NameService,
		"dfs.nameservices":                NameService,
		"dfs.ha.namenodes." + NameService: "nn1,nn2",
		"dfs.namenode.shared.edits.dir":   "file://" + l.path("data", "dfs", "edits"),
		"dfs.ha.fencing.methods":          "shell(true)",
		"dfs.heartbeat.interval":          "1", // by which a DataNode learns who is active

		"dfs.client.failover.proxy.provider." + NameService: "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider",
	})
}

// MemberSetting returns a setting of a NameNode or ResourceManager, which in a pair has its id.
func (l *Lab) MemberSetting(daemon Daemon, key string) string {
	id := memberIDs[daemon]
	return cmp.Or(l.Setting(key+"."+id), l.Setting(key+"."+NameService+"."+id), l.Setting(key))
}

// memberFlags tell a daemon which of a pair it is. Both are on one host, so it cannot find out.
func (l *Lab) memberFlags(daemon Daemon) []string {
	switch id := memberIDs[daemon]; {
	case strings.HasPrefix(id, "rm") && l.hasTwoManagers():
		return []string{"-Dyarn.resourcemanager.ha.id=" + id}
	case daemon == SecondNameNode:
		return []string{"-Ddfs.ha.namenode.id=" + id, "-Ddfs.namenode.name.dir=file://" + l.path("data", "dfs", "name2")}
	case daemon == NameNode && l.hasTwoNameNodes():
		return []string{"-Ddfs.ha.namenode.id=" + id}
	default:
		return nil
	}
}

// copyNamespace gives the second NameNode the first one's empty file system.
func (l *Lab) copyNamespace() error {
	return os.CopyFS(l.path("data", "dfs", "name2"), os.DirFS(l.path("data", "dfs", "name")))
}

// Activate makes one of two NameNodes the active one. The other must be a standby, or stopped.
func (l *Lab) Activate(ctx context.Context, daemon Daemon) error {
	return runToEnd(l.Command(ctx, "", "org.apache.hadoop.hdfs.tools.DFSHAAdmin", "-transitionToActive", "--forceactive", memberIDs[daemon]))
}

// activateFirst does what nothing else would, in a lab without failover controllers.
func (l *Lab) activateFirst(ctx context.Context) error {
	if _, err := l.ActiveNameNode(ctx); err == nil {
		return nil
	}
	return l.Activate(ctx, NameNode)
}

// ActiveNameNode returns the NameNode that is active now.
func (l *Lab) ActiveNameNode(ctx context.Context) (Daemon, error) {
	if !l.hasTwoNameNodes() {
		return NameNode, nil
	}
	return findActive(ctx, l.nameNodeState, NameNode, SecondNameNode)
}

// ActiveManager returns the ResourceManager that is active now. ZooKeeper elects another when it stops:
// at once after Stop, and ten seconds after Kill.
func (l *Lab) ActiveManager(ctx context.Context) (Daemon, error) {
	if !l.hasTwoManagers() {
		return ResourceManager, nil
	}
	return findActive(ctx, l.managerState, ResourceManager, SecondResourceManager)
}

func findActive(ctx context.Context, stateOf func(context.Context, Daemon) (string, error), pair ...Daemon) (Daemon, error) {
	var reasons []error
	for _, daemon := range pair {
		state, err := stateOf(ctx, daemon)
		if err == nil && strings.EqualFold(state, "active") {
			return daemon, nil
		}
		reasons = append(reasons, fmt.Errorf("%s is not active", daemon), err)
	}
	return pair[0], errors.Join(reasons...)
}
