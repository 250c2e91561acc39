package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

const (
	fewestContainers = 10   // one in ten fetches a file
	mostContainers   = 1000 // a burst holds them all at once, and the node has room for 1024
	// settling is how long a node has been registered when it counts as idle.
	settling = 5 * time.Second
)

func benchCommand() *cobra.Command {
	var containers, rounds int
	var archives bool
	cmd := comparing(&cobra.Command{
		Use:   "bench",
		Short: "Measure the start, launches and memory of Hadoop's NodeManager and of Bobbin",
		Long: "Measure the start, launches and memory of Hadoop's NodeManager and of Bobbin, which take turns.\n\n" +
			"When both run, it fails if the median of a ratio is short of its target.",
	}, func(ctx context.Context, nodes contenders) error {
		if containers < fewestContainers || containers > mostContainers || rounds < 1 {
			return fmt.Errorf("--containers must be from %d to %d, and --rounds positive", fewestContainers, mostContainers)
		}
		return withLab(hadoopAtItsBest(map[string]string{}), func(l *lab.Lab) error {
			return compareLaunches(ctx, l, slices.Clone(nodes), containers, rounds, archives)
		})
	})
	cmd.Flags().IntVar(&containers, "containers", 200, "launches per measurement")
	cmd.Flags().IntVar(&rounds, "rounds", 3, "measurements of each node")
	cmd.Flags().BoolVar(&archives, "archives", true, "also time launches with the Go distribution as a PRIVATE archive")
	return cmd
}

func compareLaunches(ctx context.Context, l *lab.Lab, nodes contenders, containers, rounds int, archives bool) error {
	binary, err := nodes.setUp(ctx, l)
	if err == nil {
		err = putSources(ctx, l, "small")
	}
	if err == nil && archives {
		err = putDistribution(ctx, l)
	}
	if err != nil {
		return err
	}
	result := newComparison()
	result.byRound = true
	for range rounds {
		for _, node := range nodes {
			took, err := timeStart(ctx, l, node, binary)
			if err != nil {
				return err
			}
			result.add(node, metric{name: "start, ms", target: 25}, took.Seconds()*1000)
			err = onNode(ctx, l, node, func(lab.Daemon) error {
				if err := measureLaunches(ctx, l, node, containers, result); err != nil || !archives {
					return err
				}
				return measureArchives(ctx, l, node, result)
			})
			if err := cmp.Or(err, emptyCaches(l)); err != nil {
				return err
			}
		}
		slices.Reverse(nodes) // so that neither always meets the colder ResourceManager
	}
	return result.report(fmt.Sprintf("%d rounds of %d containers", rounds, containers))
}

func measureLaunches(ctx context.Context, l *lab.Lab, node lab.Daemon, containers int, result *comparison) error {
	time.Sleep(settling)
	idleErr := addMemory(l, node, metric{name: "memory when idle", target: 18}, result)
	err := withMaster(ctx, l, containers, func(m *master) error {
		plain, burst := m.ask("launch", containers), m.ask("burst", containers)
		fetching := m.ask("fetch", containers/10, "FILE", "APPLICATION", path.Join(sourceDir, "small"))
		if m.err == nil {
			result.add(node, metric{name: "median launch, ms", target: 5}, plain.median())
			result.add(node, metric{name: "99th percentile, ms", target: 4}, plain.percentile(99))
			result.add(node, metric{name: "burst, containers a second", target: 6, isRate: true}, burst...)
			result.add(node, metric{name: "launch that fetches, ms", target: 4}, fetching.median())
		}
		return nil
	})
	return errors.Join(idleErr, err, addMemory(l, node, metric{name: "memory afterwards", target: 20}, result))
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

// addMemory judges what no file backs, since the kernel can drop the rest. Bobbin's includes its downloaders.
func addMemory(l *lab.Lab, node lab.Daemon, m metric, result *comparison) error {
	const mbPerKiB = 1024 / 1e6
	var anonymous, whole int
	for _, p := range append(ownProcesses(l, node), probe.Process(l.PID(node)).Children(workerProcess)...) {
		part, partErr := p.AnonymousKiB()
		all, allErr := p.ProportionalKiB()
		if err := errors.Join(partErr, allErr); err != nil {
			return err
		}
		anonymous, whole = anonymous+part, whole+all
	}
	result.add(node, metric{name: m.name + ", MB", target: m.target}, float64(anonymous)*mbPerKiB)
	result.add(node, metric{name: m.name + ", with mapped files"}, float64(whole)*mbPerKiB)
	return nil
}
