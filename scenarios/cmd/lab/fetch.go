package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"bobbin/scenarios/internal/lab"
)

const (
	// warmUpLaunches come before any measurement, for the sake of Hadoop's JVM.
	warmUpLaunches = 100
	// mostGrowthMiB allows for the garbage of a long download. It is 3% of the large file.
	mostGrowthMiB = 32
)

// fetchCase is one kind of launch that has to fetch.
type fetchCase struct {
	name                     string
	source, kind, visibility string
	// After the warm-ups come the rounds, of so many launches each.
	warmUps, rounds, launches int
	// target is the least speed-up.
	target float64
}

func (c fetchCase) peak() metric { return metric{name: c.name + ": peak memory, MiB"} }

// The large ones are PUBLIC, which spares Hadoop's node the start of a localizer and its heartbeats.
var (
	smallFile = fetchCase{name: "1 MiB, PUBLIC", source: "small", kind: "FILE", visibility: "PUBLIC", warmUps: 20, rounds: 1, launches: 41, target: 3}
	largeFile = fetchCase{name: "1 GB, PUBLIC", source: "large", kind: "FILE", visibility: "PUBLIC", rounds: 3, launches: 1, target: 1}

	fetchCases = []fetchCase{
		smallFile,
		{name: "1 MiB, APPLICATION", source: "small", kind: "FILE", visibility: "APPLICATION", warmUps: 2, rounds: 1, launches: 11, target: 3},
		largeFile,
		{name: "20,000 files, tar.gz", source: "many.tgz", kind: "ARCHIVE", visibility: "PUBLIC", rounds: 3, launches: 1, target: 1},
		{name: "20,000 files, zip", source: "many.zip", kind: "ARCHIVE", visibility: "PUBLIC", rounds: 3, launches: 1, target: 1},
	}
)

func benchFetchCommand() *cobra.Command {
	return comparing(&cobra.Command{
		Use:   "bench-fetch",
		Short: "Time launches that fetch from HDFS, on Hadoop's NodeManager and on Bobbin",
		Long: "Time launches that fetch from HDFS, on Hadoop's NodeManager and on Bobbin. It needs 6 GB of disk.\n\n" +
			"It fails if Bobbin's memory grows with a file's size or, when both nodes run, if a speed-up is short of its target.",
	}, compareFetches)
}

func compareFetches(ctx context.Context, nodes contenders) error {
	result := newComparison()
	if err := withLab(hadoopAtItsBest(map[string]string{}), func(l *lab.Lab) error {
		return nodes.onEachNode(ctx, l, func() error { return putSources(ctx, l, slices.Collect(maps.Keys(sources))...) }, func(node lab.Daemon) error {
			defer os.RemoveAll(path.Join(l.Setting("yarn.nodemanager.local-dirs"), "filecache")) // Hadoop's, to make room
			return withMaster(ctx, l, warmUpLaunches, func(m *master) (err error) {
				for _, c := range fetchCases {
					err = errors.Join(err, c.measure(l, node, m, result))
				}
				return err
			})
		})
	}); err != nil {
		return err
	}
	return errors.Join(result.report("Launches that fetch"), checkGrowth(result))
}

func (c fetchCase) measure(l *lab.Lab, node lab.Daemon, m *master, result *comparison) error {
	launch := func(count int) samples {
		unix.Sync() // so that no download pays for an earlier one's writes
		return m.ask("fetch", count, c.kind, c.visibility, path.Join(sourceDir, c.source))
	}
	launch(c.warmUps)
	if node == lab.Bobbin {
		if err := resetPeaks(l); err != nil {
			return err
		}
	}
	for range c.rounds {
		result.add(node, metric{name: c.name + ": launch, ms", target: c.target}, launch(c.launches)...)
	}
	if node != lab.Bobbin {
		return nil
	}
	peak, err := peakMiB(l)
	result.add(node, c.peak(), peak)
	return err
}

func checkGrowth(result *comparison) error {
	small, large := result.bobbin[smallFile.peak()], result.bobbin[largeFile.peak()]
	if len(large) > 0 && large[0]-small[0] > mostGrowthMiB {
		return fmt.Errorf("the large file takes %.0f MiB more of Bobbin's memory than the small one", large[0]-small[0])
	}
	return nil
}
