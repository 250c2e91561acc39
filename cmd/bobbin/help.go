package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// newHelp replaces cobra's, which answers an unknown command with success.
func newHelp() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND...]",
		Short:   "Explain a command",
		Example: "  bobbin help pool who",
		RunE: func(help *cobra.Command, args []string) error {
			topic, rest, err := help.Root().Find(args)
			if err != nil {
				return usageError{err}
			}
			if len(rest) > 0 {
				return usageError{fmt.Errorf("unknown command %q", rest[0])}
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}
