package main

import (
	"errors"

	"github.com/spf13/cobra"

	"bobbin/adapters/siteconf"
	"bobbin/cmd/bobbin/internal/doctor"
	"bobbin/cmd/bobbin/internal/view"
)

func newDoctor(s *site) *cobra.Command {
	return reporting(&cobra.Command{
		Use:   "doctor",
		Short: "Check the settings as \"bobbin serve\" would read them",
		Long: `Report all that would stop the node, and all that it or Hadoop would do otherwise
than the settings say. It changes nothing. The status is 1 if there is a fault.`,
		Example: "  sudo bobbin doctor --conf /etc/hadoop/conf",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return diagnose(command, s, doctor.Settings, func(findings []doctor.Finding, _ *siteconf.Config) view.View {
				return view.NewDiagnosis(findings)
			})
		},
	})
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
