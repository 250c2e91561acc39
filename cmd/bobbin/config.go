package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newConfig(s *site) *cobra.Command {
	config := group("config", "Read the configuration")
	config.AddCommand(&cobra.Command{
		Use:     "get KEY",
		Short:   "Print a setting's value, with its variables expanded",
		Example: "  bobbin config get yarn.nodemanager.local-dirs",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			config, err := s.load()
			if err != nil {
				return err
			}
			value, set := config.Lookup(args[0])
			if executor, _ := config.Executor(); !set {
				if value, set = executor.Lookup(args[0]); set {
					config = executor
				}
			}
			if err := config.Err(); err != nil {
				return err
			}
			if !set {
				return fmt.Errorf("%s is not set", args[0])
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), value)
			return err
		},
	})
	return config
}
