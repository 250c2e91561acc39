package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			if rounds < 1 {
				return errors.New("--rounds must be positive")
			}
			chosen := slices.DeleteFunc(slices.Clone(jobs), func(j job) bool { return slices.Contains(skipped, j.name) })
			return jobRace{}.run(cmd.Context(), chosen, rounds)
		},
	}
	cmd.Flags().IntVar(&rounds, "rounds", 3, "runs of each job on each node")
	cmd.Flags().StringSliceVar(&skipped, "skip", nil, "leave out these `jobs`; terasort needs teragen")
	return cmd
}

// jobRace gives each node a cluster of its own, so that their runs can take turns.
// A job's time is mostly its JVMs', and a machine's speed drifts by more than the nodes differ.
type jobRace map[lab.Daemon]*lab.Lab

// with calls race once each node has its cluster.
func (r jobRace) with(ctx context.Context, prepare func(*lab.Lab) error, race func() error) error {
	settings := lab.SmallJobs()
	settings["yarn.log-aggregation-enable"] = "true"
	within := func(node lab.Daemon, then func() error) error {
		return withLab(hadoopAtItsBest(settings), func(l *lab.Lab) error {
			r[node] = l
			return contenders{node}.onEachNode(ctx, l, func() error { return prepare(l) }, func(lab.Daemon) error { return then() })
		})
	}
	return within(lab.Bobbin, func() error { return within(lab.NodeManager, race) })
}

func (r jobRace) run(ctx context.Context, chosen []job, rounds int) error {
	return r.with(ctx, func(l *lab.Lab) error { return writeWords(ctx, l) }, func() error {
		result := newComparison()
		err := r.inTurn(ctx, jobs[len(jobs)-1].in(ctx, 0), 0, newComparison()) // which warms the daemons up
		for i := 0; err == nil && i < rounds*len(chosen); i++ {
			round := 1 + i/len(chosen)
			err = r.inTurn(ctx, chosen[i%len(chosen)].in(ctx, round), round, result)
		}
		if err != nil {
			return err
		}
		return result.report("Jobs")
	})
}

// submission is a job's client, for either cluster.
type submission struct {
	name    string
	command func(*lab.Lab) *exec.Cmd
}

func (j job) in(ctx context.Context, round int) submission {
	args := []string{j.name}
	for _, arg := range j.args {
		args = append(args, strings.Replace(arg, "@", fmt.Sprint("round", round), 1))
	}
	return submission{j.name, func(l *lab.Lab) *exec.Cmd { return l.Command(ctx, submitter, "examples", args...) }}
}

func (r jobRace) inTurn(ctx context.Context, s submission, round int, result *comparison) error {
	first, second := bothNodes[round%2], bothNodes[1-round%2]
	return errors.Join(r.time(ctx, s, first, second, result), r.time(ctx, s, second, first, result))
}

// time pauses the other node, so that what one node costs is not charged to the other's jobs.
func (r jobRace) time(ctx context.Context, s submission, node, other lab.Daemon, result *comparison) error {
	r.signal(other, syscall.SIGSTOP)
	defer r.signal(other, syscall.SIGCONT)
	l, name := r[node], s.name
	began, used := time.Now(), processorTime(l, node)
	output, err := s.command(l).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s on %s: %w\n%s", name, node, err, output)
	}
	result.add(node, metric{name: name + ", s", target: 1}, time.Since(began).Seconds())
	result.add(node, metric{name: name + ": the node's own processor time, s"}, (processorTime(l, node) - used).Seconds())
	return awaitLogs(ctx, l)
}

func (r jobRace) signal(node lab.Daemon, signal syscall.Signal) {
	for _, p := range ownProcesses(r[node], node) {
		_ = syscall.Kill(int(p), signal) // a node that has died fails its next job
	}
}

// awaitLogs lets a job's master end and its logs be saved, before the next job is timed.
func awaitLogs(ctx context.Context, l *lab.Lab) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("the node has not saved a job's logs within a minute"))
	defer cancel()
	for hasLogs(l.Setting("yarn.nodemanager.log-dirs")) || hasLogs(bobbinDir(l, "logs")) {
		if err := errors.Join(context.Cause(ctx), l.Check()); err != nil {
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
