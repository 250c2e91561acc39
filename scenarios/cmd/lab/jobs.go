package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bobbin/scenarios/internal/lab"
)

// job is one of Hadoop's examples. In its arguments, "@" stands for a directory that is new in each round.
type job struct {
	name string
	args []string
}

var jobs = []job{
	{"pi", []string{"4", "100000"}},
	{"teragen", []string{"-Dmapreduce.job.maps=2", "1000000", "@/rows"}},
	{"terasort", []string{"-Dmapreduce.job.reduces=2", "@/rows", "@/sorted"}},
	{"wordcount", []string{"words", "@/counts"}},
}

func benchJobsCommand() *cobra.Command {
	var rounds int
	cmd := &cobra.Command{
		Use:   "bench-jobs",
		Short: "Time MapReduce jobs on Hadoop's NodeManager and on Bobbin",
		Long:  "Time MapReduce jobs on Hadoop's NodeManager and on Bobbin.\n\nIt fails if a job's median is slower on Bobbin.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if os.Geteuid() != 0 || rounds < 1 {
				return errors.New("pool users need root, and --rounds must be positive")
			}
			options := hadoopAtItsBest
			options.Settings = lab.SmallJobs()
			maps.Copy(options.Settings, hadoopAtItsBest.Settings)
			options.Settings["yarn.log-aggregation-enable"] = "true"
			labs := map[lab.Daemon]*lab.Lab{}
			for _, node := range []lab.Daemon{lab.NodeManager, lab.Bobbin} {
				if labs[node], err = lab.New(options); err != nil {
					return err
				}
				defer func() { err = errors.Join(err, labs[node].Close()) }()
			}
			return benchJobs(cmd.Context(), labs, rounds)
		},
	}
	cmd.Flags().IntVar(&rounds, "rounds", 3, "runs of each job on each node")
	return cmd
}

// benchJobs gives each node a cluster of its own, so that their runs can take turns.
// A job's time is mostly its JVMs', and a machine's speed drifts by more than the nodes differ.
func benchJobs(ctx context.Context, labs map[lab.Daemon]*lab.Lab, rounds int) error {
	seconds := map[lab.Daemon]map[string]samples{lab.NodeManager: {}, lab.Bobbin: {}}
	inTurn := func(j job, round int) error {
		nodes := []lab.Daemon{lab.NodeManager, lab.Bobbin}
		for _, node := range []lab.Daemon{nodes[round%2], nodes[1-round%2]} {
			args := []string{j.name}
			for _, arg := range j.args {
				args = append(args, strings.Replace(arg, "@", fmt.Sprint("round", round), 1))
			}
			began := time.Now()
			if output, err := labs[node].Command(ctx, submitter, "examples", args...).CombinedOutput(); err != nil {
				return fmt.Errorf("%s on %s: %w\n%s", j.name, node, err, output)
			}
			if round > 0 { // the round before the first warms the daemons up
				seconds[node][j.name] = append(seconds[node][j.name], time.Since(began).Seconds())
			}
		}
		return nil
	}
	within := func(node lab.Daemon, then func() error) error {
		b := contenders{hadoop: node == lab.NodeManager, bobbin: node == lab.Bobbin}
		return b.onEachNode(ctx, labs[node], func() error { return writeWords(ctx, labs[node]) }, func(lab.Daemon) error { return then() })
	}
	err := within(lab.NodeManager, func() error {
		return within(lab.Bobbin, func() error {
			err := inTurn(jobs[len(jobs)-1], 0)
			for i := 0; err == nil && i < rounds*len(jobs); i++ {
				err = inTurn(jobs[i%len(jobs)], 1+i/len(jobs))
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	return compareJobs(seconds[lab.NodeManager], seconds[lab.Bobbin])
}

func writeWords(ctx context.Context, l *lab.Lab) error {
	var text []byte
	for i := range 1_000_000 {
		text = fmt.Appendf(text, "w%d\n", i%50_000)
	}
	put := l.Command(ctx, submitter, "fs", "-put", "-", "words")
	put.Stdin = bytes.NewReader(text)
	return errors.Join(put.Run(), l.MakeJobDirs())
}

func compareJobs(hadoop, bobbin map[string]samples) (err error) {
	const row = "%-10s %20s %20s %9s\n"
	fmt.Printf("\nSeconds, as median (range), on %s\n\n"+row, describeHardware(), "", "Hadoop "+lab.Version, "Bobbin", "speed-up")
	for _, j := range jobs {
		theirs, ours := hadoop[j.name], bobbin[j.name]
		fmt.Printf(row, j.name, theirs, ours, fmt.Sprintf("%.2fx", theirs.median()/ours.median()))
		if ours.median() > theirs.median() {
			err = errors.Join(err, fmt.Errorf("%s is slower on Bobbin", j.name))
		}
	}
	return err
}
