package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"bobbin/scenarios/internal/lab"
)

//go:embed LaunchBench.java
var launchBenchSource []byte

const (
	fewestContainers = 10   // LaunchBench fetches a file for one container in ten
	mostContainers   = 1000 // it holds them all at once, and the node has room for 1024
)

// hadoopAtItsBest is how a careful operator would run Hadoop's node.
var hadoopAtItsBest = lab.Options{
	Native:   true,
	LogLevel: "WARN",
	Settings: map[string]string{"yarn.nodemanager.log-container-debug-info.enabled": "false"},
}

// benchmark says what to measure.
type benchmark struct {
	containers     int
	hadoop, bobbin bool
}

func benchCommand() *cobra.Command {
	var (
		containers int
		only       string
	)
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Time container launches on Hadoop's NodeManager and on Bobbin",
		Long: "Time container launches on Hadoop's NodeManager and on Bobbin.\n\n" +
			"When both run, it fails unless Bobbin's median launch is at least twice as fast.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			b := benchmark{containers: containers, hadoop: only == "" || only == "hadoop", bobbin: only == "" || only == "bobbin"}
			if err := b.validate(); err != nil {
				return err
			}
			l, err := lab.New(hadoopAtItsBest)
			if err != nil {
				return err
			}
			return errors.Join(b.run(cmd.Context(), l), l.Close())
		},
	}
	cmd.Flags().IntVar(&containers, "containers", 200, "launches per measurement")
	cmd.Flags().StringVar(&only, "only", "", "measure one `node`: hadoop or bobbin")
	return cmd
}

func (b benchmark) validate() error {
	switch {
	case !b.hadoop && !b.bobbin:
		return errors.New("--only must be hadoop or bobbin")
	case b.containers < fewestContainers || b.containers > mostContainers:
		return fmt.Errorf("--containers must be from %d to %d", fewestContainers, mostContainers)
	case b.bobbin && os.Geteuid() != 0:
		return errors.New("pool users need root; without it, only --only hadoop can run")
	}
	return nil
}

func (b benchmark) run(ctx context.Context, l *lab.Lab) error {
	result := comparison{containers: b.containers, hardware: describeHardware()}
	err := b.onEachNode(ctx, l, func() error { return nil }, func(node lab.Daemon) (err error) {
		if node == lab.Bobbin {
			result.bobbin, err = b.measure(ctx, l, node)
		} else {
			result.hadoop, err = b.measure(ctx, l, node)
		}
		return err
	})
	if err != nil {
		return err
	}
	fmt.Print(result.table())
	return result.verdict()
}

// onEachNode starts the masters and prepares. It then measures with each of the chosen nodes as the only one.
func (b benchmark) onEachNode(ctx context.Context, l *lab.Lab, prepare func() error, measure func(lab.Daemon) error) (err error) {
	var binary string
	if b.bobbin { // first, so that a broken build does not cost a whole measurement
		if binary, err = buildBobbin(l); err != nil {
			return err
		}
	}
	if err := startMasters(ctx, l); err != nil {
		return err
	}
	if err := prepare(); err != nil {
		return err
	}
	if b.hadoop {
		if err := l.StartContext(ctx, lab.NodeManager); err != nil {
			return err
		}
		if err := onNode(ctx, l, lab.NodeManager, measure); err != nil {
			return err
		}
	}
	if !b.bobbin {
		return nil
	}
	if err := l.StartBobbin(binary, ownDirectories(l)...); err != nil {
		return err
	}
	return onNode(ctx, l, lab.Bobbin, measure)
}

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

// ownDirectories keeps Bobbin away from what Hadoop's node left behind.
func ownDirectories(l *lab.Lab) []string {
	root := filepath.Join(l.Dir(), "bobbin-node")
	return []string{
		"-D", "yarn.nodemanager.local-dirs=" + filepath.Join(root, "local"),
		"-D", "yarn.nodemanager.log-dirs=" + filepath.Join(root, "logs"),
		"-D", "yarn.nodemanager.recovery.dir=" + filepath.Join(root, "state"),
	}
}

func (b benchmark) measure(ctx context.Context, l *lab.Lab, node lab.Daemon) (figures, error) {
	client, err := launchBench(ctx, l, strconv.Itoa(b.containers))
	if err != nil {
		return nil, err
	}
	var complaints bytes.Buffer
	client.Stderr = &complaints
	output, err := client.Output()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("LaunchBench against %s: %w\n%s", node, err, &complaints), l.Check())
	}
	return parseFigures(string(output))
}

func launchBench(ctx context.Context, l *lab.Lab, args ...string) (*exec.Cmd, error) {
	source := filepath.Join(l.Dir(), "LaunchBench.java")
	return l.Command(ctx, submitter, source, args...), os.WriteFile(source, launchBenchSource, 0o644)
}
