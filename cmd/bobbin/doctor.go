package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"bobbin/adapters/siteconf"
	"bobbin/cmd/bobbin/internal/doctor"
	"bobbin/cmd/bobbin/internal/view"
)

func newDoctor(s *site) *cobra.Command {
	command := reporting(&cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the host and the cluster's services",
		Long: `Check all that "bobbin serve" needs: the settings, the kernel, cgroups, directories,
the pool, tags, ports and keys, and whether the ResourceManager, HDFS, the shared
cache's manager and ZooKeeper admit the node. Report every fault at once, each
with its remedy. Run it as the node is run, with the same flags and environment.

It changes nothing, and the node may be running. The status is 1 if there is a fault.`,
		Example: "  sudo bobbin doctor --conf /etc/hadoop/conf",
		Args:    cobra.NoArgs,
	})
	patience := command.Flags().Duration("timeout", 10*time.Second, "give each service this `TIME` to answer")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *patience <= 0 {
			return usageError{errors.New("--timeout must be more than zero")}
		}
		examine := func(config *siteconf.Config) []doctor.Finding {
			return doctor.Examine(command.Context(), config, *patience)
		}
		return diagnose(command, s, examine, func(findings []doctor.Finding, _ *siteconf.Config) view.View { return view.NewDiagnosis(findings) })
	}
	return command
}

// diagnose reports site files that cannot be loaded as it does any other fault. The view then gets no configuration.
func diagnose(
	command *cobra.Command, s *site, examine func(*siteconf.Config) []doctor.Finding, present func([]doctor.Finding, *siteconf.Config) view.View,
) error {
	var findings []doctor.Finding
	config, err := s.load()
	switch {
	case errors.As(err, &usageError{}):
		return err
	case err != nil:
		findings = append(findings, doctor.Unreadable(err))
	default:
		findings = examine(config)
	}
	if err := show(command, present(findings, config)); err != nil || !doctor.AnyFault(findings) {
		return err
	}
	return exitStatusError(statusFailure)
}
