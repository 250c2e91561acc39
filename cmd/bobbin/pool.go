package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"bobbin/adapters/linux"
	"bobbin/cmd/bobbin/internal/timespec"
	"bobbin/cmd/bobbin/internal/view"
)

func newPool(s *site) *cobra.Command {
	pool := group("pool", "Make and look at the pool of users")
	pool.AddCommand(newPoolCreate(s), newPoolList(s), newPoolWho(s))
	return pool
}

func newPoolList(s *site) *cobra.Command {
	q := &inquiry{site: s}
	return q.live(q.ofWhole(view.Pool), &cobra.Command{
		Use:     "ls",
		Aliases: []string{"list"},
		Short:   "List the running node's leases, and who waits for one",
		Example: "  bobbin pool ls --conf /etc/hadoop/conf",
		Args:    cobra.NoArgs,
	})
}

func newPoolWho(s *site) *cobra.Command {
	q, at := &inquiry{site: s}, ""
	who := q.withFlags(&cobra.Command{
		Use:   "who UID",
		Short: "Say which submitters have had a uid, and when",
		Long: `Read a uid's leases from the audit log, whether or not the node is running.

A time covers all that it could mean: 14:05 is a minute, and a date is a day.
Without a zone it is in this host's.`,
		Example: "  bobbin pool who 70003 --at '2026-03-01 14:05 UTC'\n  bobbin pool who user3 --at '2h ago'",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			uid, ok := parseUID(args[0])
			if !ok {
				return usageError{fmt.Errorf("%q is not a uid or the name of an account", args[0])}
			}
			var span timespec.Span
			if command.Flags().Changed("at") {
				if span, err = timespec.Parse(at, time.Now()); err != nil {
					return usageError{err}
				}
			}
			dir, err := q.stateDir()
			if err != nil {
				return err
			}
			log, err := linux.ReadAudit(dir)
			if err != nil {
				return advise(err, dir)
			}
			return show(command, view.Who(log, uid, span))
		},
	})
	who.Flags().StringVar(&at, "at", "", "show only who had it at `TIME`")
	return who
}
