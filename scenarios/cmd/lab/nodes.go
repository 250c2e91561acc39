package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"bobbin/scenarios/internal/lab"
)

// hadoopAtItsBest is how a careful operator would run Hadoop's node.
var hadoopAtItsBest = lab.Options{
	Native:   true,
	LogLevel: "WARN",
	Settings: map[string]string{"yarn.nodemanager.log-container-debug-info.enabled": "false"},
}

// contenders says which nodes to measure.
type contenders struct{ hadoop, bobbin bool }

func chooseContenders(only string) (contenders, error) {
	c := contenders{hadoop: only == "" || only == "hadoop", bobbin: only == "" || only == "bobbin"}
	switch {
	case !c.hadoop && !c.bobbin:
		return c, errors.New("--only must be hadoop or bobbin")
	case c.bobbin && os.Geteuid() != 0:
		return c, errors.New("pool users need root; without it, only --only hadoop can run")
	}
	return c, nil
}

// setUp starts the masters, and returns Bobbin's binary. That comes first, so that a broken build costs no measurement.
func (c contenders) setUp(ctx context.Context, l *lab.Lab) (binary string, err error) {
	if c.bobbin {
		if binary, err = buildBobbin(l); err != nil {
			return "", err
		}
	}
	return binary, startMasters(ctx, l)
}

func (c contenders) daemons() (nodes []lab.Daemon) {
	if c.hadoop {
		nodes = append(nodes, lab.NodeManager)
	}
	if c.bobbin {
		nodes = append(nodes, lab.Bobbin)
	}
	return nodes
}

// onEachNode starts the masters and prepares. It then measures with each of the nodes as the only one.
func (c contenders) onEachNode(ctx context.Context, l *lab.Lab, prepare func() error, measure func(lab.Daemon) error) error {
	binary, err := c.setUp(ctx, l)
	if err == nil {
		err = prepare()
	}
	for _, node := range c.daemons() {
		if err == nil {
			err = startNode(l, node, binary)
		}
		if err == nil {
			err = onNode(ctx, l, node, measure)
		}
	}
	return err
}

// startNode does not wait. It keeps Bobbin away from what Hadoop's node left behind.
func startNode(l *lab.Lab, node lab.Daemon, binary string) error {
	if node == lab.NodeManager {
		return l.Spawn(node)
	}
	return l.StartBobbin(binary,
		"-D", "yarn.nodemanager.local-dirs="+bobbinDir(l, "local"),
		"-D", "yarn.nodemanager.log-dirs="+bobbinDir(l, "logs"),
		"-D", "yarn.nodemanager.recovery.dir="+bobbinDir(l, "state"),
		"-D", "yarn.nodemanager.recovery.enabled=true")
}

func bobbinDir(l *lab.Lab, name string) string { return filepath.Join(l.Dir(), "bobbin-node", name) }

// onNode measures the node that has just been started, and leaves the cluster with no node.
func onNode(ctx context.Context, l *lab.Lab, node lab.Daemon, measure func(lab.Daemon) error) error {
	if err := l.AwaitNodes(ctx, 1); err != nil {
		return err
	}
	progress("Timing " + string(node))
	if err := measure(node); err != nil {
		return err
	}
	if err := l.Stop(node); err != nil {
		return err
	}
	if err := l.AwaitNodes(ctx, 0); err != nil {
		return fmt.Errorf("%s did not unregister: %w", node, err)
	}
	return nil
}
