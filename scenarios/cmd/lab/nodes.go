package main

import (
	"slices"

	"github.com/spf13/cobra"

	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"bobbin/scenarios/internal/lab"
)

// hadoopAtItsBest is how a careful operator would run Hadoop's node. It takes the settings over.
func hadoopAtItsBest(settings map[string]string) lab.Options {
	settings["yarn.nodemanager.log-container-debug-info.enabled"] = "false"
	return lab.Options{Native: true, LogLevel: "WARN", Settings: settings}
}

// contenders are the nodes to measure.
type contenders []lab.Daemon

var bothNodes = contenders{lab.NodeManager, lab.Bobbin}

// comparing makes a command of a benchmark of both nodes, or of the one that --only names.
func comparing(cmd *cobra.Command, run func(context.Context, contenders) error) *cobra.Command {
	only := cmd.Flags().String("only", "", "measure one `node`: hadoop or bobbin")
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		nodes := map[string]contenders{"": bothNodes, "hadoop": {lab.NodeManager}, "bobbin": {lab.Bobbin}}[*only]
		if nodes == nil {
			return errors.New("--only must be hadoop or bobbin")
		}
		return run(cmd.Context(), nodes)
	}
	return cmd
}

func withLab(options lab.Options, use func(*lab.Lab) error) error {
	l, err := lab.New(options)
	if err != nil {
		return err
	}
	return errors.Join(use(l), l.Close())
}

// setUp starts the masters, and returns Bobbin's binary. That comes first, so that a broken build costs no measurement.
func (c contenders) setUp(ctx context.Context, l *lab.Lab) (binary string, err error) {
	if slices.Contains(c, lab.Bobbin) {
		if binary, err = buildForPool(l); err != nil {
			return "", err
		}
	}
	return binary, startMasters(ctx, l)
}

func buildForPool(l *lab.Lab) (string, error) {
	if os.Geteuid() != 0 {
		return "", errors.New("measuring Bobbin needs root, for its pool users")
	}
	progress("Building Bobbin")
	return lab.BuildBobbin(l.Dir())
}

// startMasters brings up everything but a node.
func startMasters(ctx context.Context, l *lab.Lab) error {
	progress("Starting HDFS and the ResourceManager in " + l.Dir())
	if err := l.StartContext(ctx, lab.NameNode, lab.DataNode, lab.ResourceManager); err != nil {
		return err
	}
	return l.MakeHome(submitter)
}

// startAlone brings up Bobbin with nothing but a ResourceManager, and returns its binary.
func startAlone(ctx context.Context, l *lab.Lab, args ...string) (string, error) {
	binary, err := buildForPool(l)
	if err != nil {
		return "", err
	}
	if err := errors.Join(l.StartContext(ctx, lab.ResourceManager), l.StartBobbin(binary, args...)); err != nil {
		return "", err
	}
	return binary, l.AwaitNodes(ctx, 1)
}

// onEachNode starts the masters and prepares. It then measures with each of the nodes as the only one.
func (c contenders) onEachNode(ctx context.Context, l *lab.Lab, prepare func() error, measure func(lab.Daemon) error) error {
	binary, err := c.setUp(ctx, l)
	if err == nil {
		err = prepare()
	}
	for _, node := range c {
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
