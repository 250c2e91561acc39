package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/sim"
)

func newSim() *cobra.Command {
	command := group("sim", "Run the node's core in a simulated cluster")
	command.AddCommand(newSimRun(), newSimSweep(), newSimReplay())
	return command
}

// relaxCollector trades memory for speed: a simulation makes much garbage and keeps little.
func relaxCollector(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// showing is the flags that say how a run or a replay is reported.
type showing struct {
	format string
	output string
	json   bool
}

var (
	formats    = []sim.Format{sim.Text, sim.JSON, sim.Mermaid, sim.HTML}
	extensions = map[string]sim.Format{".json": sim.JSON, ".mmd": sim.Mermaid, ".mermaid": sim.Mermaid, ".html": sim.HTML, ".htm": sim.HTML}
)

func (s *showing) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&s.format, "trace", "", "show the trace as `FORMAT`: text, json, mermaid or html")
	flags.StringVarP(&s.output, "output", "o", "", "write the trace to `FILE`, whose extension can stand for --trace")
	flags.BoolVar(&s.json, "json", false, "report as JSON")
}

func (s *showing) check(files int) error {
	if s.output != "" && s.format == "" {
		s.format = string(cmp.Or(extensions[strings.ToLower(filepath.Ext(s.output))], sim.Text))
	}
	switch format := sim.Format(s.format); {
	case format == "":
		return nil
	case !slices.Contains(formats, format):
		return usageError{fmt.Errorf("--trace takes text, json, mermaid or html, not %q", format)}
	case s.json && s.output == "":
		return usageError{errors.New("--json and --trace would share standard output; send the trace to a file with -o")}
	case files > 1 && (s.output != "" || format != sim.Text):
		return usageError{errors.New("that trace holds one run; name one file")}
	default:
		return nil
	}
}

// reportTo keeps a trace on standard output apart from the report, so that it can be redirected.
func (s *showing) reportTo(command *cobra.Command) io.Writer {
	if s.format != "" && s.output == "" {
		return command.ErrOrStderr()
	}
	return command.OutOrStdout()
}

func (s *showing) show(command *cobra.Command, trace *sim.Trace) error {
	switch {
	case s.format == "":
		return nil
	case s.output == "":
		return trace.Write(command.OutOrStdout(), sim.Format(s.format))
	}
	file, err := os.Create(s.output)
	if err != nil {
		return err
	}
	return errors.Join(trace.Write(file, sim.Format(s.format)), file.Close())
}

type failureReport struct {
	Rule    string  `json:"rule"`
	Message string  `json:"message"`
	At      float64 `json:"at_seconds"`
	Line    int     `json:"line,omitempty"`
}

func reportOf(failure *sim.Failure) *failureReport {
	if failure == nil {
		return nil
	}
	return &failureReport{Rule: failure.Rule, Message: failure.Message, At: failure.At.Seconds(), Line: failure.Line}
}

func failUnless(passed bool) error {
	if passed {
		return nil
	}
	return exitStatusError(statusFailure)
}
