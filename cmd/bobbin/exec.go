package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/user"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/adapters/control"
	"bobbin/adapters/linux"
	"bobbin/cmd/bobbin/internal/relay"
	"bobbin/domain"
	"bobbin/domain/shortid"
)

// These are a shell's.
const (
	statusNotRunnable = 126
	statusNoProgram   = 127
)

func newExec(s *site) *cobra.Command {
	q := &inquiry{site: s}
	return q.withState(&cobra.Command{
		Use:   "exec ID [-- COMMAND [ARG...]]",
		Short: "Run a command, or a shell, inside a container",
		Long: `Run a command in a running container's namespaces, cgroups, uid, directory and
environment, with no right that the container lacks. It counts against the container's
limits, and ends when that does. Its exit code becomes Bobbin's.

This is for root alone, and is written to the audit log. The node need not be running.
If the input and the output are a terminal, the command gets one of its own.

` + aboutIDs,
		Example: `  bobbin exec 7_1_2
  bobbin exec container_1767225600000_0007_01_000002 -- ls -l`,
		Args: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); len(args) == 0 || dash != 1 && (dash >= 0 || len(args) > 1) {
				return errors.New("give a container's id, and then -- before any command")
			}
			return nil
		},
		ValidArgsFunction: q.completeResident,
		RunE:              func(_ *cobra.Command, args []string) error { return q.exec(strings.TrimSpace(args[0]), args[1:]) },
	})
}

func (q *inquiry) exec(id string, argv []string) error {
	resident, err := q.findResident(id)
	if err != nil {
		return err
	}
	session := relay.New()
	visit, err := resident.Exec(linux.Exec{Argv: argv, Terminal: session.Terminal(), Term: os.Getenv("TERM"), By: operator()})
	if err != nil {
		err = fmt.Errorf("cannot run that in %s: %w", resident.Container, err)
		for cause, status := range map[error]exitStatusError{linux.ErrNoProgram: statusNoProgram, linux.ErrNotRunnable: statusNotRunnable} {
			if errors.Is(err, cause) {
				say(err.Error())
				return status
			}
		}
		return err
	}
	status, err := session.Run(visit)
	return cmp.Or[error](err, exitStatusError(status))
}

func (q *inquiry) residents() ([]linux.Resident, error) {
	if os.Geteuid() != 0 {
		return nil, errors.New("only root may run a command in a container")
	}
	dir, err := q.stateDir()
	if err != nil {
		return nil, err
	}
	all, err := linux.Residents(dir)
	return all, advise(err, dir)
}

func matchOf(r *linux.Resident) control.Match {
	return control.Match{Subject: r.Container.Subject(), User: r.Tenant.User, State: domain.ContainerRunning.String()}
}

func (q *inquiry) findResident(text string) (*linux.Resident, error) {
	if err := checkID(text, domain.KindContainer); err != nil {
		return nil, err
	}
	all, err := q.residents()
	if err != nil {
		return nil, err
	}
	var matches control.Matches
	for _, r := range all {
		if matches.Near = append(matches.Near, matchOf(&r)); shortid.Matches(text, r.Container.String()) {
			matches.Found, matches.Total = append(matches.Found, matchOf(&r)), matches.Total+1
		}
	}
	subject, err := chooseAmong(matches, text, "no container that runs has the id")
	if err != nil {
		return nil, err
	}
	return &all[slices.IndexFunc(all, func(r linux.Resident) bool { return r.Container.Subject() == subject })], nil
}

func (q *inquiry) completeResident(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var matches []control.Match
	if len(args) == 0 {
		all, _ := q.residents() // or else there is nothing to offer
		for _, r := range all {
			matches = append(matches, matchOf(&r))
		}
	}
	return completions(matches), cobra.ShellCompDirectiveNoFileComp
}

// operator prefers the uid of the login, which the kernel keeps through su and sudo.
func operator() string {
	const unset = "4294967295"
	if uid, err := os.ReadFile("/proc/self/loginuid"); err == nil && string(uid) != unset && string(uid) != "0" {
		if account, err := user.LookupId(string(uid)); err == nil {
			return account.Username
		}
		return "uid " + string(uid)
	}
	return cmp.Or(os.Getenv("SUDO_USER"), "root")
}
