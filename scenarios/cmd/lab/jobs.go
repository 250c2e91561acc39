package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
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
	var skipped []string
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
			race := jobRace{labs: labs, runs: map[jobOnNode]*jobRuns{}}
			chosen := slices.DeleteFunc(slices.Clone(jobs), func(j job) bool { return slices.Contains(skipped, j.name) })
			if err := race.run(cmd.Context(), chosen, rounds); err != nil {
				return err
			}
			return race.compare(chosen)
		},
	}
	cmd.Flags().IntVar(&rounds, "rounds", 3, "runs of each job on each node")
	cmd.Flags().StringSliceVar(&skipped, "skip", nil, "leave out these `jobs`; terasort needs teragen")
	return cmd
}

// jobRace gives each node a cluster of its own, so that their runs can take turns.
// A job's time is mostly its JVMs', and a machine's speed drifts by more than the nodes differ.
type jobRace struct {
	labs map[lab.Daemon]*lab.Lab
	runs map[jobOnNode]*jobRuns
}

type jobOnNode struct {
	job  string
	node lab.Daemon
}

// jobRuns has each run's seconds, and the processor seconds of the node itself.
type jobRuns struct{ took, nodeUsed samples }

func (r jobRace) run(ctx context.Context, chosen []job, rounds int) error {
	within := func(node lab.Daemon, then func() error) error {
		c, l := contenders{hadoop: node == lab.NodeManager, bobbin: node == lab.Bobbin}, r.labs[node]
		return c.onEachNode(ctx, l, func() error { return writeWords(ctx, l) }, func(lab.Daemon) error { return then() })
	}
	return within(lab.NodeManager, func() error {
		return within(lab.Bobbin, func() error {
			err := r.inTurn(ctx, jobs[len(jobs)-1], 0) // which warms the daemons up
			clear(r.runs)
			for i := 0; err == nil && i < rounds*len(chosen); i++ {
				err = r.inTurn(ctx, chosen[i%len(chosen)], 1+i/len(chosen))
			}
			return err
		})
	})
}

func (r jobRace) inTurn(ctx context.Context, j job, round int) error {
	args := []string{j.name}
	for _, arg := range j.args {
		args = append(args, strings.Replace(arg, "@", fmt.Sprint("round", round), 1))
	}
	nodes := []lab.Daemon{lab.NodeManager, lab.Bobbin}
	first, second := nodes[round%2], nodes[1-round%2]
	return errors.Join(r.time(ctx, args, first, second), r.time(ctx, args, second, first))
}

// time pauses the other node, so that what one node costs is not charged to the other's jobs.
func (r jobRace) time(ctx context.Context, args []string, node, other lab.Daemon) error {
	r.signal(other, syscall.SIGSTOP)
	defer r.signal(other, syscall.SIGCONT)
	key := jobOnNode{args[0], node}
	if r.runs[key] == nil {
		r.runs[key] = &jobRuns{}
	}
	l, runs := r.labs[node], r.runs[key]
	began, used := time.Now(), processorTime(l, node)
	output, err := l.Command(ctx, submitter, "examples", args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s on %s: %w\n%s", key.job, node, err, output)
	}
	runs.took, runs.nodeUsed = append(runs.took, time.Since(began).Seconds()), append(runs.nodeUsed, (processorTime(l, node)-used).Seconds())
	return awaitLogs(ctx, l)
}

func (r jobRace) signal(node lab.Daemon, signal syscall.Signal) {
	for _, p := range ownProcesses(r.labs[node], node) {
		_ = syscall.Kill(int(p), signal) // a node that has died fails its next job
	}
}

// awaitLogs lets a job's master end and its logs be saved, before the next job is timed.
func awaitLogs(ctx context.Context, l *lab.Lab) error {
	for hasLogs(l.Setting("yarn.nodemanager.log-dirs")) || hasLogs(bobbinDir(l, "logs")) {
		if err := errors.Join(ctx.Err(), l.Check()); err != nil {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
	return nil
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

func (r jobRace) compare(chosen []job) (err error) {
	const row = "%-10s %20s %20s %9s %18s %18s\n"
	fmt.Printf("\nSeconds, as median (range), on %s\n\n", describeHardware())
	fmt.Printf(row, "", "Hadoop "+lab.Version, "Bobbin", "speed-up", "Hadoop's own CPU", "Bobbin's own CPU")
	for _, j := range chosen {
		theirs, ours := r.runs[jobOnNode{j.name, lab.NodeManager}], r.runs[jobOnNode{j.name, lab.Bobbin}]
		speedup := theirs.took.median() / ours.took.median()
		fmt.Printf(row, j.name, theirs.took, ours.took, fmt.Sprintf("%.2fx", speedup), theirs.nodeUsed, ours.nodeUsed)
		if speedup < 1 {
			err = errors.Join(err, fmt.Errorf("%s is slower on Bobbin", j.name))
		}
	}
	return err
}
