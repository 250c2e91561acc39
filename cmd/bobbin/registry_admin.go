package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"github.com/spf13/cobra"

	"bobbin/adapters/yarn"
	"bobbin/cmd/bobbin/internal/view"
	"bobbin/domain/registry"
	"bobbin/ports/registrar"
)

func (f *registryFlags) newGrant() *cobra.Command {
	var id string
	command := reporting(&cobra.Command{
		Use: "grant PATH", Short: "Let an application that has no ticket write a service's node",
		Long:    "Add a digest identity with a random password to a node in your home, and print the settings with which to use it.",
		Example: "  bobbin registry grant /users/alice/services/web --id web", Args: cobra.ExactArgs(1),
		RunE: f.onPath(func(ctx context.Context, r *registryCall, path registry.Path) error {
			grant := view.Grant{ID: id, Password: rand.Text()}
			if err := r.Grant(ctx, path, grant.ID, grant.Password); err != nil {
				return err
			}
			return show(r.command, grant)
		}),
	})
	command.Flags().StringVar(&id, "id", "application", "the identity's `NAME`; an earlier grant to it on this node ends")
	return command
}

func (f *registryFlags) newInit() *cobra.Command {
	return &cobra.Command{
		Use: "init", Short: "Make the registry's roots", Args: cobra.NoArgs, Annotations: writes,
		Example: "  bobbin registry init --keytab /etc/yarn.keytab --principal yarn/_HOST",
		RunE:    f.run(func(ctx context.Context, r *registryCall, _ []string) error { return r.Init(ctx) }),
	}
}

func (f *registryFlags) newHome() *cobra.Command {
	return reporting(&cobra.Command{
		Use: "home USER", Short: "Make the home of a user or principal", Example: "  bobbin registry home alice", Args: cobra.ExactArgs(1), Annotations: writes,
		RunE: f.run(func(ctx context.Context, r *registryCall, args []string) error {
			homes, err := r.MakeHome(ctx, args[0])
			if err != nil {
				return err
			}
			var names view.Names
			for _, home := range homes {
				names = append(names, string(home))
			}
			return show(r.command, names)
		}),
	})
}

func (f *registryFlags) newAudit() *cobra.Command {
	return reporting(&cobra.Command{
		Use: "audit", Short: "List the nodes whose ACL is looser than the rules, or would block a purge",
		Long:    "List the nodes whose ACL is looser than the rules, or would block a purge. The status is 1 if there is one.",
		Example: "  bobbin registry audit --json", Args: cobra.NoArgs, Annotations: writes,
		RunE: f.run(func(ctx context.Context, r *registryCall, _ []string) error {
			findings, err := r.Audit(ctx)
			if len(findings) > 0 {
				return cmp.Or(show(r.command, view.Findings(findings)), err, error(exitStatusError(statusFailure)))
			} else if err != nil {
				return err
			}
			return show(r.command, view.Findings{})
		}),
	})
}

func (f *registryFlags) newPurge() *cobra.Command {
	var options registrar.PurgeOptions
	command := reporting(&cobra.Command{
		Use: "purge", Short: "Remove the records of applications, attempts and containers that have ended",
		Example: "  bobbin registry purge --dry-run", Args: cobra.NoArgs, Annotations: writes,
		RunE: f.run(func(ctx context.Context, r *registryCall, _ []string) error {
			roster := yarn.NewRoster(r.Roster, r.login)
			defer roster.Close()
			options.Roster, options.Now, options.NodeExpiry = roster, time.Now(), r.NodeExpiry
			report, err := r.Purge(ctx, options)
			if err != nil && len(report.Purged) == 0 {
				return err
			}
			return cmp.Or(show(r.command, view.Purge{PurgeReport: report, DryRun: options.DryRun}), err)
		}),
	})
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "only say what would go")
	command.Flags().BoolVar(&options.Forgotten, "forgotten", false, "also remove the records of applications that the ResourceManager does not know")
	return command
}
