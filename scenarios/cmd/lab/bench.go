package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

const (
	fewestContainers = 10   // LaunchBench fetches a file for one container in ten
	mostContainers   = 1000 // it holds them all at once, and the node has room for 1024
	// settling is how long a node has been registered when it counts as idle.
	settling = 5 * time.Second
)

// launches is the benchmark of a node's start, launches and memory.
type launches struct {
	contenders
	containers, rounds int
}

func benchCommand() *cobra.Command {
	var (
		b    launches
		only string
	)
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure the start, launches and memory of Hadoop's NodeManager and of Bobbin",
		Long: "Measure the start, launches and memory of Hadoop's NodeManager and of Bobbin, which take turns.\n\n" +
			"When both run, it fails if the median of a ratio is short of its target.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if b.contenders, err = chooseContenders(only); err != nil {
				return err
			}
			if b.containers < fewestContainers || b.containers > mostContainers || b.rounds < 1 {
				return fmt.Errorf("--containers must be from %d to %d, and --rounds positive", fewestContainers, mostContainers)
			}
			l, err := lab.New(hadoopAtItsBest)
			if err != nil {
				return err
			}
			return errors.Join(b.run(cmd.Context(), l), l.Close())
		},
	}
	cmd.Flags().IntVar(&b.containers, "containers", 200, "launches per measurement")
	cmd.Flags().IntVar(&b.rounds, "rounds", 3, "measurements of each node")
	cmd.Flags().StringVar(&only, "only", "", "measure one `node`: hadoop or bobbin")
	return cmd
}

func (b launches) run(ctx context.Context, l *lab.Lab) error {
	binary, err := b.setUp(ctx, l)
	if err != nil {
		return err
	}
	rounds, nodes := map[lab.Daemon][]figures{}, b.daemons()
	for range b.rounds {
		for _, node := range nodes {
			measured, err := b.measure(ctx, l, node, binary)
			if err != nil {
				return err
			}
			rounds[node] = append(rounds[node], measured)
		}
		slices.Reverse(nodes) // so that neither always meets the colder ResourceManager
	}
	result := comparison{hadoop: rounds[lab.NodeManager], bobbin: rounds[lab.Bobbin]}
	fmt.Printf("\nLaunchBench %d, as the median (range) of %d rounds, on %s\n\n%s", b.containers, b.rounds, describeHardware(), result.table())
	return result.verdict()
}

// measure is one life of a node.
func (b launches) measure(ctx context.Context, l *lab.Lab, node lab.Daemon, binary string) (measured figures, _ error) {
	took, err := timeStart(ctx, l, node, binary)
	if err != nil {
		return nil, err
	}
	err = onNode(ctx, l, node, func(lab.Daemon) error {
		time.Sleep(settling)
		idle, err := megabytes(l, node)
		if err != nil {
			return err
		}
		if measured, err = b.launch(ctx, l); err != nil {
			return errors.Join(fmt.Errorf("LaunchBench against %s: %w", node, err), l.Check())
		}
		measured[startTime], measured[idleMemory] = float64(took.Microseconds())/1000, idle
		measured[usedMemory], err = megabytes(l, node)
		return err
	})
	return measured, err
}

// timeStart asks ever less often, since each question takes some of the cores from the node. It errs by 5% at most.
func timeStart(ctx context.Context, l *lab.Lab, node lab.Daemon, binary string) (time.Duration, error) {
	began := time.Now()
	err := startNode(l, node, binary)
	for err == nil {
		time.Sleep(max(time.Since(began)/20, 5*time.Millisecond))
		var nodes []lab.Node
		if nodes, err = l.RunningNodes(ctx); len(nodes) > 0 {
			return time.Since(began), nil
		}
		err = errors.Join(err, l.Check())
	}
	return 0, err
}

// megabytes is the proportional set size of all of a node's own processes.
func megabytes(l *lab.Lab, node lab.Daemon) (float64, error) {
	const mbPerKiB = 1024 / 1e6
	if node == lab.NodeManager {
		kib, err := probe.Process(l.PID(node)).ProportionalKiB()
		return float64(kib) * mbPerKiB, err
	}
	f, err := weigh(l, 0)
	return float64(f.total()) * mbPerKiB, err
}

func (b launches) launch(ctx context.Context, l *lab.Lab) (figures, error) {
	client, err := launchBench(ctx, l, strconv.Itoa(b.containers))
	if err != nil {
		return nil, err
	}
	var complaints bytes.Buffer
	client.Stderr = &complaints
	output, err := client.Output()
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, &complaints)
	}
	return parseFigures(string(output))
}
