package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/adapters/control"
	"bobbin/adapters/linux"
	"bobbin/adapters/settings"
	"bobbin/cmd/bobbin/internal/view"
	"bobbin/domain"
)

// inquiry is what the commands that look at a node have in common.
type inquiry struct {
	site  *site
	state string
}

func (q *inquiry) withFlags(command *cobra.Command) *cobra.Command {
	command.Flags().StringVar(&q.state, "state", "", "look at the node in `DIR`, as given to 'bobbin run', and not the configured one")
	_ = command.MarkFlagDirname("state") // which exists
	return reporting(command)
}

func (q *inquiry) stateDir() (string, error) {
	if q.state != "" {
		return filepath.Abs(q.state)
	}
	config, err := q.site.load()
	if err != nil {
		return "", err
	}
	return settings.StateDir(config)
}

func (q *inquiry) ask(command *cobra.Command, subject domain.Subject) (control.Report, error) {
	dir, err := q.stateDir()
	if err != nil {
		return control.Report{}, err
	}
	report, err := control.Ask(command.Context(), filepath.Join(dir, "node"), subject)
	return report, advise(err, dir)
}

// advise says what to do about a state directory that gives no answer.
func advise(err error, dir string) error {
	const elsewhere = "for another node, give its --conf or --state"
	switch {
	case errors.Is(err, control.ErrNoNode):
		return fmt.Errorf("%w on %s; %s", err, dir, elsewhere)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("no node has run on %s; %s", dir, elsewhere)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w; run this as the user who started the node", err)
	}
	return err
}

// ofWhole is the look of a command that shows one view of the whole node.
func (q *inquiry) ofWhole(viewOf func(control.Report) view.View) look {
	return func(command *cobra.Command, _ []string) (view.View, error) {
		report, err := q.ask(command, domain.Subject{})
		if err != nil {
			return nil, err
		}
		return viewOf(report), nil
	}
}

// parseUID takes a uid as ps shows it, or as the node's log does.
func parseUID(text string) (domain.UID, bool) {
	text = strings.TrimSpace(text)
	if account, err := linux.LookUpAccount(text); err == nil {
		return domain.UID(account.UID), true
	}
	uid, err := strconv.ParseUint(strings.TrimPrefix(text, "uid_"), 10, 32)
	return domain.UID(uid), err == nil
}
