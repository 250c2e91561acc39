package main

import (
	"bobbin/adapters/terminal"

	"bobbin/cmd/bobbin/internal/view"

	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"bobbin/sim"
)

// maxShrunk bounds the time spent on failures, which mostly repeat one bug.
const maxShrunk = 3

type simSweep struct {
	sim.SweepOptions
	dir  string
	json bool
}

func newSimSweep() *cobra.Command {
	s := &simSweep{}
	command := &cobra.Command{
		Use:   "sweep",
		Short: "Run random scenarios with faults, on all cores",
		Long: `Run random scenarios with faults, on all cores, and check every invariant.

The first seeds that fail are shrunk to scenario files, which "bobbin sim run" reproduces.`,
		Example: "  bobbin sim sweep --seeds 100000",
		Args:    cobra.NoArgs,
		RunE:    s.run,
	}
	flags := command.Flags()
	flags.Uint64Var(&s.Seeds, "seeds", 1000, "run `N` seeds")
	flags.Uint64Var(&s.First, "first", 0, "begin with the seed `S`")
	flags.BoolVar(&s.StopAtFailure, "stop-at-failure", false, "end with the first seed that fails")
	flags.StringVar(&s.dir, "out", ".", "write shrunk scenarios to `DIR`")
	flags.BoolVar(&s.json, "json", false, "report as JSON")
	return command
}

type sweepReport struct {
	First            uint64       `json:"first"`
	Seeds            uint64       `json:"seeds"`
	Events           int64        `json:"events"`
	HeartbeatEvents  int64        `json:"heartbeat_events"`
	Seconds          float64      `json:"seconds"`
	SimulatedSeconds float64      `json:"simulated_seconds"`
	Digest           string       `json:"digest"`
	Failures         []seedReport `json:"failures"`
	Untaken          []string     `json:"untaken_transitions"`
}

type seedReport struct {
	Seed uint64 `json:"seed"`
	*failureReport
	File string `json:"file,omitempty"`
}

func (s *simSweep) run(command *cobra.Command, _ []string) error {
	if s.Seeds == 0 {
		return usageError{errors.New("--seeds must be at least 1")}
	}
	relaxCollector(1600)
	ctx, stop := signal.NotifyContext(command.Context(), stopSignals...)
	began := time.Now()
	status, interval := statusLine()
	s.Progress = s.progress(began, interval, status)
	result := sim.Sweep(ctx, s.SweepOptions)
	interrupted := ctx.Err()
	stop()
	status("")
	report := sweepReport{
		First: s.First, Seeds: result.Seeds, Events: result.Events, HeartbeatEvents: result.Heartbeats,
		Seconds: time.Since(began).Seconds(), SimulatedSeconds: result.SimulatedSeconds, Digest: result.Digest.String(),
		Failures: []seedReport{}, Untaken: result.Untaken,
	}
	var err error
	for i, failure := range result.Failures {
		seed := seedReport{Seed: failure.Seed, failureReport: reportOf(&failure.Failure)}
		seed.Line = 0
		if i < maxShrunk && err == nil {
			seed.File, err = s.shrink(failure.Seed)
		}
		report.Failures = append(report.Failures, seed)
	}
	if s.json {
		err = errors.Join(err, view.JSON(command.OutOrStdout(), report))
	} else {
		report.print(command.OutOrStdout())
	}
	if interrupted != nil {
		err = errors.Join(err, fmt.Errorf("interrupted after %d of %d seeds", result.Seeds, s.Seeds))
	}
	return cmp.Or(err, failUnless(len(result.Failures) == 0))
}

func (s *simSweep) shrink(seed uint64) (string, error) {
	file := filepath.Join(s.dir, fmt.Sprintf("seed-%d.scenario", seed))
	if err := os.MkdirAll(s.dir, 0o755); err != nil {
		return "", err
	}
	return file, os.WriteFile(file, []byte(sim.Shrink(sim.Scenario(seed))), 0o644)
}

func (r *sweepReport) print(out io.Writer) {
	const mostListed = 20
	for _, f := range r.Failures[:min(len(r.Failures), mostListed)] {
		fmt.Fprintf(out, "FAIL  seed %d: %s, at %s: %s\n", f.Seed, f.Rule, seconds(f.At), f.Message)
		if f.File != "" {
			fmt.Fprintf(out, "      shrunk: bobbin sim run --trace text %s\n", f.File)
		}
	}
	fmt.Fprintf(out, "%d seeds from %d, of which %d failed\n", r.Seeds, r.First, len(r.Failures))
	fmt.Fprintf(out, "%d events in %s (%.0f a second), %.1f hours simulated\n", r.Events, seconds(r.Seconds), float64(r.Events)/r.Seconds, r.SimulatedSeconds/3600)
	fmt.Fprintln(out, "digest", r.Digest)
	fmt.Fprintln(out, "declared transitions never taken:", len(r.Untaken))
	for _, transition := range r.Untaken {
		fmt.Fprintln(out, " ", transition)
	}
}

// statusLine rewrites one line on a terminal, and elsewhere adds a line now and then.
func statusLine() (show func(line string), interval time.Duration) {
	if _, _, isTerminal := terminal.Size(os.Stderr); isTerminal {
		return (&terminal.Display{To: os.Stderr}).Status, 200 * time.Millisecond
	}
	return func(line string) {
		if line != "" {
			fmt.Fprintln(os.Stderr, line)
		}
	}, 5 * time.Second
}

func (s *simSweep) progress(began time.Time, interval time.Duration, show func(string)) func(*sim.SweepResult) {
	last := began
	return func(so *sim.SweepResult) {
		if time.Since(last) >= interval {
			last = time.Now()
			left := time.Since(began).Seconds() * float64(s.Seeds-so.Seeds) / float64(so.Seeds)
			show(fmt.Sprintf("%d of %d seeds, %d failed, about %s left", so.Seeds, s.Seeds, len(so.Failures), seconds(left).Round(time.Second)))
		}
	}
}
