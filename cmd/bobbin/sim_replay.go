package main

import (
	"bobbin/cmd/bobbin/internal/view"

	"bobbin/domain/inert"

	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"bobbin/sim"
)

func newSimReplay() *cobra.Command {
	s := &showing{}
	command := &cobra.Command{
		Use:   "replay FILE",
		Short: "Feed a real node's recording to the core, and compare the effects",
		Long: `Feed a real node's recording to this build's core, and compare the effects with the recorded ones.

A node writes recording.jsonl beside its store, in the folder "node" of its state directory.`,
		Example: "  bobbin sim replay recording.jsonl -o recording.html",
		Args:    cobra.ExactArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return replay(command, s, args[0]) },
	}
	s.addFlags(command)
	return command
}

type replayReport struct {
	File      string            `json:"file"`
	Events    int64             `json:"events"`
	Differing int64             `json:"differing"`
	CutShort  bool              `json:"cut_short"`
	First     *differenceReport `json:"first_difference,omitempty"`
}

type differenceReport struct {
	Line     int       `json:"line"`
	At       time.Time `json:"at"`
	Event    string    `json:"event"`
	Recorded []string  `json:"recorded"`
	Replayed []string  `json:"replayed"`
}

func replay(command *cobra.Command, s *showing, name string) error {
	if err := s.check(1); err != nil {
		return err
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	result, err := sim.Replay(name, file)
	if err != nil {
		return err
	}
	if err := s.show(command, result.Trace); err != nil {
		return err
	}
	out, same := s.reportTo(command), result.First == nil
	if s.json {
		report := replayReport{File: name, Events: result.Events, Differing: result.Differing, CutShort: result.CutShort, First: (*differenceReport)(result.First)}
		return errors.Join(view.JSON(out, report), failUnless(same))
	}
	if same {
		fmt.Fprintf(out, "ok    %s  (%d events, all with the recorded effects)\n", inert.Text(name), result.Events)
	} else {
		fmt.Fprint(out, inert.Text(fmt.Sprintf("FAIL  %s:%d: %s\n%d of %d events differ\n", name, result.First.Line, result.First, result.Differing, result.Events)))
	}
	if result.CutShort {
		fmt.Fprintln(out, "The last line is incomplete, and was left out.")
	}
	return failUnless(same)
}
