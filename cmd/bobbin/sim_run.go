package main

import (
	"bobbin/cmd/bobbin/internal/view"

	"bobbin/domain/inert"

	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bobbin/adapters/siteconf"
	"bobbin/sim"
)

type simRun struct {
	showing
	update, sizing bool
}

func newSimRun() *cobra.Command {
	r := &simRun{}
	command := &cobra.Command{
		Use:   "run FILE...",
		Short: "Play scenarios, and check their expectations and every invariant",
		Long: `Play scenarios, and check their expectations and every invariant.

If NAME.trace lies beside a scenario, the run's trace must equal it.`,
		Example: `  bobbin sim run scenarios/sim/pool/*.scenario
  bobbin sim run scenarios/sim/pool/exhaustion.scenario -o exhaustion.html`,
		Args: cobra.MinimumNArgs(1),
		RunE: r.run,
	}
	r.addFlags(command)
	command.Flags().BoolVar(&r.update, "update", false, "write each scenario's NAME.trace, where otherwise it is compared")
	command.Flags().BoolVar(&r.sizing, "sizing", false, "report pool use, waits and aborts, as a scenario with a workload always does")
	return command
}

type runReport struct {
	File             string         `json:"file"`
	Passed           bool           `json:"passed"`
	Mistakes         []string       `json:"mistakes,omitempty"`
	Failure          *failureReport `json:"failure,omitempty"`
	Events           int64          `json:"events"`
	Seconds          float64        `json:"seconds"`
	SimulatedSeconds float64        `json:"simulated_seconds"`
	Digest           string         `json:"digest,omitempty"`
	Sizing           *sizingReport  `json:"sizing,omitempty"`
}

func (r *simRun) run(command *cobra.Command, files []string) error {
	if err := r.check(len(files)); err != nil {
		return err
	}
	relaxCollector(200)
	var reports []runReport
	passed := true
	for _, file := range files {
		report, err := r.play(command, file)
		if err != nil {
			report.Mistakes = strings.Split(err.Error(), "\n")
		}
		report.Passed = err == nil && report.Failure == nil
		reports, passed = append(reports, report), passed && report.Passed
		if !r.json {
			report.print(r.reportTo(command), command.ErrOrStderr())
		}
	}
	if r.json {
		return errors.Join(view.JSON(command.OutOrStdout(), reports), failUnless(passed))
	}
	return failUnless(passed)
}

func (r *simRun) play(command *cobra.Command, file string) (runReport, error) {
	report := runReport{File: file}
	scenario, err := siteconf.ReadText(file)
	if err != nil {
		return report, err
	}
	traceFile := strings.TrimSuffix(file, filepath.Ext(file)) + ".trace"
	committed, err := os.ReadFile(traceFile)
	compare := err == nil && !r.update
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return report, err
	}
	began := time.Now()
	result, err := sim.Run(file, scenario, sim.RunOptions{Trace: compare || r.update || r.format != ""})
	if err != nil {
		return report, err
	}
	report.Failure, report.Digest = reportOf(result.Failure), result.Digest.String()
	report.Events, report.Seconds, report.SimulatedSeconds = result.Events, time.Since(began).Seconds(), result.Simulated.Seconds()
	if r.sizing || result.HasWorkload {
		report.Sizing = sizingReportOf(&result.Sizing)
	}
	if err := r.show(command, result.Trace); err != nil || result.Failure != nil || !compare && !r.update {
		return report, err
	}
	var text bytes.Buffer
	if err := result.Trace.Write(&text, sim.Text); err != nil {
		return report, err
	}
	if r.update {
		return report, os.WriteFile(traceFile, text.Bytes(), 0o644)
	}
	return report, compareTraces(traceFile, string(committed), text.String())
}

// compareTraces allows for a checkout that has changed the line ends.
func compareTraces(file, committed, actual string) error {
	want := append(strings.Split(strings.ReplaceAll(committed, "\r\n", "\n"), "\n"), "(the end)")
	got := append(strings.Split(actual, "\n"), "(the end)")
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			return fmt.Errorf("%s:%d: the trace differs; if that is intended, rerun with --update\n  was: %s\n  now: %s", file, i+1, want[i], got[i])
		}
	}
	return nil
}

func (r *runReport) print(out, errs io.Writer) {
	switch f := r.Failure; {
	case r.Mistakes != nil:
		fmt.Fprintln(errs, inert.Text(strings.Join(r.Mistakes, "\n")))
		return
	case f == nil:
		fmt.Fprintf(out, "ok    %s  (%d events, %s simulated)\n", inert.Text(r.File), r.Events, seconds(r.SimulatedSeconds))
	case f.Line > 0:
		fmt.Fprint(out, inert.Text(fmt.Sprintf("FAIL  %s:%d: %s, at %s: %s\n", r.File, f.Line, f.Rule, seconds(f.At), f.Message)))
	default:
		fmt.Fprint(out, inert.Text(fmt.Sprintf("FAIL  %s: %s, at %s, after the last line: %s\n", r.File, f.Rule, seconds(f.At), f.Message)))
	}
	if r.Sizing != nil {
		r.Sizing.print(out)
	}
}

func seconds(s float64) time.Duration {
	d := time.Duration(s * float64(time.Second))
	if d > time.Minute {
		return d.Round(time.Second)
	}
	return d.Round(time.Millisecond)
}
