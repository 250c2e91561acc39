package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/cmd/bobbin/internal/view"
	"bobbin/domain"
)

func newExplain(s *site) *cobra.Command {
	q := &inquiry{site: s}
	return q.withFlags(&cobra.Command{
		Use:   "explain ID",
		Short: "Tell the state and story of a container, an application or a uid",
		Long: `Ask the running node what a container, an application or a uid is waiting for,
and how it got there. The node also remembers those that have lately gone.`,
		Example: "  bobbin explain container_1767225600000_0007_01_000002\n  bobbin explain 70003",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			subject, err := parseSubject(strings.TrimSpace(args[0]))
			if err != nil {
				return err
			}
			report, err := q.ask(command, subject)
			if err != nil {
				return err
			}
			explanation, known := view.Explain(report, subject)
			if !known {
				return fmt.Errorf("the node neither holds nor remembers %s", subject)
			}
			return q.show(command, explanation)
		},
	})
}

func parseSubject(text string) (domain.Subject, error) {
	if id, err := domain.ParseContainerID(text); err == nil {
		return id.Subject(), nil
	}
	if id, err := domain.ParseAppID(text); err == nil {
		return id.Subject(), nil
	}
	if uid, ok := parseUID(text); ok {
		return uid.Subject(), nil
	}
	return domain.Subject{}, usageError{fmt.Errorf("%q is not a container's id, an application's id or a uid", text)}
}
