package main

import (
	"bobbin/domain/inert"

	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bobbin/adapters/terminal"
	"bobbin/cmd/bobbin/internal/view"
)

// look asks the running node once.
type look func(command *cobra.Command, args []string) (view.View, error)

const shortestInterval = 100 * time.Millisecond

// live makes a command of a look, which --watch repeats.
func (q *inquiry) live(ask look, command *cobra.Command) *cobra.Command {
	watch := command.Flags().BoolP("watch", "w", false, "keep asking until Ctrl-C; with --json, print one line each time")
	interval := command.Flags().Duration("interval", 2*time.Second, "with --watch, ask every `TIME`, such as 500ms or 1m")
	command.RunE = func(command *cobra.Command, args []string) error {
		if command.Flags().Changed("interval") && !*watch {
			return usageError{errors.New("--interval needs --watch")}
		}
		if *interval < shortestInterval {
			return usageError{fmt.Errorf("--interval must be at least %s, not %s", shortestInterval, *interval)}
		}
		answer, err := ask(command, args)
		if err != nil {
			return err
		}
		if !*watch {
			return show(command, answer)
		}
		// It outlasts a restart of the node. Ctrl-C needs no handler, since no frame leaves the terminal in another mode.
		for ticks := time.Tick(*interval); ; answer, err = ask(command, args) {
			if err := showFrame(os.Stdout, wantsJSON(command), answer, err); err != nil {
				return err
			}
			<-ticks
		}
	}
	return q.withFlags(command)
}

// showFrame shows an answer, or the problem that came in its place.
func showFrame(out *os.File, asJSON bool, answer view.View, problem error) error {
	_, rows, isTerminal := terminal.Size(out)
	redraw := isTerminal && canRedraw() && !asJSON
	var frame strings.Builder
	switch {
	case problem != nil && redraw:
		frame.WriteString("bobbin: " + inert.Text(problem.Error()))
	case problem != nil:
		report(problem)
		return nil
	case asJSON:
		return view.JSONLine(out, answer)
	default:
		_ = view.Text(&frame, answer) // a builder does not fail
	}
	text := frame.String() + "\n"
	if redraw {
		text = terminal.Redraw(frame.String(), rows)
	}
	_, err := io.WriteString(out, text)
	return err
}
