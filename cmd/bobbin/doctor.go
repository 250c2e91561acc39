package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/cmd/bobbin/internal/settings"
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
			config, err := s.load()
			if err != nil {
				return err
			}
			node, _, faults := settings.Clustered(config)
			diagnosis := view.Diagnosis{Faults: []string{}, Warnings: append([]string{}, node.Notices...)}
			if faults != nil {
				diagnosis.Faults, err = strings.Split(faults.Error(), "\n"), exitStatusError(statusFailure)
			}
			return cmp.Or(show(command, diagnosis), err)
		},
	})
}
