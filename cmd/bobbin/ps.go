package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"bobbin/adapters/control"
	"bobbin/adapters/finished"
	"bobbin/cmd/bobbin/internal/view"
	"bobbin/domain"
)

// listing is what "bobbin ps" is asked for.
type listing struct {
	inquiry
	all      bool
	outcomes []string
	query    finished.Query
}

func newPS(s *site) *cobra.Command {
	l := &listing{inquiry: inquiry{site: s}}
	command := l.live(l.list, &cobra.Command{
		Use:   "ps [ID]",
		Short: "List containers with their pids and use, or those that have finished",
		Long: `List the running node's containers, with their submitters, their pids on this host,
and their use of processors, memory and disk. With an application's id, list only its
own. With a container's, list its processes too.

` + aboutIDs,
		Example: `  bobbin ps
  bobbin ps 7_1_2
  bobbin ps --outcome failed,killed --user alice`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: l.completeID(""),
	})
	flags := command.Flags()
	flags.BoolVarP(&l.all, "all", "a", false, "also list those that have finished, and the starts that were refused")
	flags.StringSliceVar(&l.outcomes, "outcome", nil, "list only those that have ended in this `WAY`: succeeded, failed, killed or refused")
	flags.StringVar(&l.query.User, "user", "", "list only those of the submitter `NAME`")
	flags.IntVar(&l.query.Most, "last", 100, "list only the latest `N` of those that have finished; 0 is all")
	_ = command.RegisterFlagCompletionFunc("outcome", cobra.FixedCompletions(outcomeNames(), cobra.ShellCompDirectiveNoFileComp)) // which exists
	return command
}

func outcomeNames() (names []string) {
	for _, ending := range domain.Endings() {
		names = append(names, string(ending))
	}
	return names
}

func (l *listing) check() error {
	l.query.Endings = nil
	for _, outcome := range l.outcomes {
		if !slices.Contains(outcomeNames(), outcome) {
			return usageError{fmt.Errorf("--outcome takes succeeded, failed, killed or refused, not %q", outcome)}
		}
		l.query.Endings = append(l.query.Endings, domain.Ending(outcome))
	}
	if l.query.Most < 0 {
		return usageError{errors.New("--last cannot be less than zero")}
	}
	return nil
}

func (l *listing) list(command *cobra.Command, args []string) (_ view.View, err error) {
	if err := l.check(); err != nil {
		return nil, err
	}
	chosen := view.Choice{User: l.query.User, Current: len(l.outcomes) == 0}
	if len(args) > 0 {
		if chosen.Subject, err = l.resolve(command, args[0], ""); err != nil {
			return nil, err
		}
	}
	node, err := l.client()
	if err != nil {
		return nil, err
	}
	report, sightings, err := node.Sight(command.Context(), chosen.Subject)
	if err != nil {
		return nil, advise(err, l.dir)
	}
	if app, is := chosen.Subject.App(); is {
		l.query.App = app
	}
	if _, one := chosen.Subject.Container(); !one && (l.all || !chosen.Current) {
		ended, err := put(command, &l.inquiry, control.Client.Finished, l.query)
		if err != nil {
			return nil, err
		}
		chosen.Ended = new(report.Ended(ended, l.query))
	}
	return view.Containers(report, sightings, chosen), nil
}
