package main

import (
	"context"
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
	"bobbin/adapters/siteconf"
	"bobbin/cmd/bobbin/internal/view"
	"bobbin/domain"
)

// inquiry is what the commands that look at a node have in common.
type inquiry struct {
	site  *site
	state string
	// dir is the state directory, once the site files have been read.
	dir string
	// subject is what the command's id has been found to mean. It stands while the command repeats itself.
	subject domain.Subject
}

func (q *inquiry) withFlags(command *cobra.Command) *cobra.Command {
	return reporting(q.withState(command))
}

func (q *inquiry) withState(command *cobra.Command) *cobra.Command {
	command.Flags().StringVar(&q.state, "state", "", "look at the node in `DIR`, as given to 'bobbin run', and not the configured one")
	_ = command.MarkFlagDirname("state") // which exists
	return command
}

func (q *inquiry) stateDir() (_ string, err error) {
	switch {
	case q.dir != "":
	case q.state != "":
		q.dir, err = filepath.Abs(q.state)
	default:
		var config *siteconf.Config
		if config, err = q.site.load(); err == nil {
			q.dir, err = settings.StateDir(config)
		}
	}
	return q.dir, err
}

// put has the running node answer any question.
func put[Question, Answer any](
	command *cobra.Command, q *inquiry, method func(control.Client, context.Context, Question) (Answer, error), question Question,
) (none Answer, _ error) {
	node, err := q.client()
	if err != nil {
		return none, err
	}
	answer, err := method(node, command.Context(), question)
	return answer, advise(err, q.dir)
}

func (q *inquiry) client() (control.Client, error) {
	dir, err := q.stateDir()
	return control.Client{Dir: filepath.Join(dir, "node")}, err
}

func (q *inquiry) ask(command *cobra.Command, subject domain.Subject) (control.Report, error) {
	return put(command, q, control.Client.Report, subject)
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
