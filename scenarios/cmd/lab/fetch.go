package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"bobbin/scenarios/internal/lab"
)

// warmUpLaunches come before any measurement, for the sake of Hadoop's JVM.
const warmUpLaunches = "100"

func benchFetchCommand() *cobra.Command {
	var only string
	cmd := &cobra.Command{
		Use:   "bench-fetch",
		Short: "Time launches that fetch from HDFS, on Hadoop's NodeManager and on Bobbin",
		Long: "Time launches that fetch from HDFS, on Hadoop's NodeManager and on Bobbin. It needs 6 GB of disk.\n\n" +
			"It fails if Bobbin's memory grows with a file's size or, when both nodes run, if a speed-up is short of its target.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			b, err := chooseContenders(only)
			if err != nil {
				return err
			}
			l, err := lab.New(hadoopAtItsBest)
			if err != nil {
				return err
			}
			result := fetchComparison{hardware: describeHardware()}
			err = b.onEachNode(cmd.Context(), l, func() error { return putSources(cmd.Context(), l) }, func(node lab.Daemon) error {
				return result.measure(cmd.Context(), l, node)
			})
			if err == nil {
				fmt.Print(result.table())
				err = result.verdict()
			}
			return errors.Join(err, l.Close())
		},
	}
	cmd.Flags().StringVar(&only, "only", "", "measure one `node`: hadoop or bobbin")
	return cmd
}

func (c *fetchComparison) measure(ctx context.Context, l *lab.Lab, node lab.Daemon) error {
	var results map[fetchCase]fetchResult
	if err := withMaster(ctx, l, warmUpLaunches, func(m master) (err error) {
		results, err = timer{master: m, lab: l, node: node}.timeAll()
		return err
	}); err != nil {
		return fmt.Errorf("on %s: %w", node, err)
	}
	if node == lab.Bobbin {
		c.bobbin = results
		return nil
	}
	c.hadoop = results
	return os.RemoveAll(path.Join(l.Setting("yarn.nodemanager.local-dirs"), "filecache"))
}

// timer times one node's fetches.
type timer struct {
	master
	lab  *lab.Lab
	node lab.Daemon
}

func (t timer) timeAll() (map[fetchCase]fetchResult, error) {
	results := map[fetchCase]fetchResult{}
	for _, c := range fetchCases {
		result, err := t.time(c)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
		results[c] = result
	}
	return results, nil
}

func (t timer) time(c fetchCase) (result fetchResult, err error) {
	if _, err := t.launch(c, c.warmUps); err != nil {
		return result, err
	}
	if t.node == lab.Bobbin {
		if err := resetPeaks(t.lab); err != nil {
			return result, err
		}
	}
	var millis []float64
	for range c.rounds {
		more, err := t.launch(c, c.launches)
		if err != nil {
			return result, err
		}
		millis = append(millis, more...)
	}
	slices.Sort(millis)
	result.medianMillis = millis[len(millis)/2]
	if t.node == lab.Bobbin {
		result.peaks, err = readPeaks(t.lab)
	}
	return result, err
}

// launch first has the disk catch up, so that no download pays for an earlier one's writes.
func (t timer) launch(c fetchCase, count int) (millis []float64, err error) {
	dir, err := os.Open(t.lab.Dir())
	if err != nil {
		return nil, err
	}
	if err := errors.Join(unix.Syncfs(int(dir.Fd())), dir.Close()); err != nil {
		return nil, err
	}
	return t.ask("fetch", count, c.kind, c.visibility, path.Join(sourceDir, c.source))
}
