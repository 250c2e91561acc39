package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/adapters/control"
	"bobbin/adapters/finished"
	"bobbin/cmd/bobbin/internal/view"
	"bobbin/domain"
	"bobbin/domain/shortid"
)

func newExplain(s *site) *cobra.Command {
	q := &inquiry{site: s}
	return q.live(q.explain, &cobra.Command{
		Use:   "explain ID",
		Short: "Tell why a container has failed or waits, or the story of an application or a uid",
		Long: `Ask the running node how a container has ended, or what it waits for, and how it got
there. For an application, that lists the cause of each failure. The node remembers a
finished container for as long as its logs are kept.

` + aboutIDs,
		Example:           "  bobbin explain application_1767225600000_0007\n  bobbin explain 7_1_2\n  bobbin explain 70003 --watch",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: q.completeSubject,
	})
}

func (q *inquiry) explain(command *cobra.Command, args []string) (view.View, error) {
	text := strings.TrimSpace(args[0])
	if uid, ok := parseUID(text); ok && q.subject == (domain.Subject{}) { // a number is a uid if the pool has it
		if explanation, err := q.explainSubject(command, uid.Subject()); err == nil || !shortid.IsPlausible(text) {
			return explanation, err
		}
	}
	if !shortid.IsPlausible(text) {
		return nil, usageError{fmt.Errorf("%q is not a container's id, an application's id, a part of one, or a uid", text)}
	}
	subject, err := q.resolve(command, text, "")
	if err != nil {
		return nil, err
	}
	return q.explainSubject(command, subject)
}

func (q *inquiry) explainSubject(command *cobra.Command, subject domain.Subject) (view.View, error) {
	report, err := q.ask(command, subject)
	if err != nil {
		return nil, err
	}
	var ended []finished.Summary
	if app, is := subject.App(); is {
		if ended, err = q.endsOf(command, &report, app); err != nil {
			return nil, err
		}
	}
	explanation, known := view.Explain(report, subject, ended)
	if !known {
		return nil, fmt.Errorf("the node neither holds nor remembers %s", subject)
	}
	return explanation, nil
}

// endsOf bounds each ending by itself, so that no number of successes or refusals hides a failure.
func (q *inquiry) endsOf(command *cobra.Command, report *control.Report, app domain.AppID) (all []finished.Summary, _ error) {
	for _, ending := range []domain.Ending{domain.Failed, domain.Killed, domain.Refused, domain.Succeeded} {
		most := cmp.Or(map[domain.Ending]int{domain.Failed: 50, domain.Killed: 50}[ending], 10)
		query := finished.Query{App: app, Endings: []domain.Ending{ending}, Most: most}
		listing, err := put(command, q, control.Client.Finished, query)
		if err != nil {
			return nil, err
		}
		all = append(all, report.Ended(listing, query).Summaries...)
	}
	return all, nil
}

func (q *inquiry) completeSubject(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	ids, directive := q.completeID("")(command, args, typed)
	if len(args) == 0 {
		report, _ := q.ask(command, domain.Subject{}) // without a node there is nothing to offer
		for _, lease := range report.Inventory.Leases {
			ids = append(ids, cobra.CompletionWithDesc(fmt.Sprint(lease.Tenant.UID), lease.State.String()))
		}
	}
	return ids, directive
}
