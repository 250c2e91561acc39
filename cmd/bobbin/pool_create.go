package main

import (
	"bobbin/domain/inert"

	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/adapters/linux"
	"bobbin/adapters/settings"
	"bobbin/adapters/siteconf"
)

func newPoolCreate(s *site) *cobra.Command {
	var dryRun bool
	create := &cobra.Command{
		Use:   "create",
		Short: "Make the pool's accounts",
		Long: `Make the accounts that pool-user-prefix and pool-user-count name, through useradd.

Each has a group of its own and a locked password, and no home or shell. An
account that exists is never changed: if it is unfit, it is named.`,
		Example: "  bobbin pool create --conf /etc/hadoop/conf --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			config, err := s.load()
			if err != nil {
				return err
			}
			return createPool(command.OutOrStdout(), config, dryRun)
		},
	}
	create.Flags().BoolVar(&dryRun, "dry-run", false, "print the commands, and change nothing")
	return create
}

func createPool(out io.Writer, config *siteconf.Config, dryRun bool) error {
	roster, err := settings.ReadRoster(config)
	if err != nil {
		return err
	}
	if roster.Range != "" {
		_, err := fmt.Fprintf(out, "The pool is the uid range %s, which needs no accounts.\n", roster.Range)
		return err
	}
	adder, missing := linux.NewUseradd(roster.MinUID), false
	for _, member := range roster.Members {
		if member.Exists || len(member.Faults) > 0 {
			continue
		}
		missing = true
		if dryRun {
			fmt.Fprintln(out, "would run:", inert.Text(strings.Join(adder.Command(member.Account.Name), " ")))
			continue
		}
		if os.Geteuid() != 0 {
			return errors.New("only root can make accounts; --dry-run shows what it would do")
		}
		if err := adder.Add(member.Account.Name); err != nil {
			return err
		}
		fmt.Fprintln(out, "created", inert.Text(member.Account.Name))
	}
	// Read again, since the host's own settings had a say in the new accounts.
	if roster, err = settings.ReadRoster(config); err != nil {
		return err
	}
	if err := unfit(roster.Members); err != nil || dryRun && missing {
		return err
	}
	_, err = fmt.Fprintf(out, "The pool of %d is ready.\n", len(roster.Members))
	return err
}

func unfit(members []settings.Member) error {
	var lines []string
	for _, member := range members {
		for _, problem := range append(member.Faults, member.Flaws...) {
			lines = append(lines, member.Account.Name+" "+problem)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return fmt.Errorf("these accounts are unfit for the pool, and are left as they are; mend them, or choose another pool-user-prefix:\n  %s", strings.Join(lines, "\n  "))
}
