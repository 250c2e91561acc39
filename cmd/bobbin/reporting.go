package main

import (
	"github.com/spf13/cobra"

	"bobbin/cmd/bobbin/internal/view"
)

// reporting gives a command the flag that [show] reads.
func reporting(command *cobra.Command) *cobra.Command {
	command.Flags().Bool("json", false, "report as JSON")
	return command
}

func wantsJSON(command *cobra.Command) bool {
	wanted, _ := command.Flags().GetBool("json")
	return wanted
}

func show(command *cobra.Command, v view.View) error {
	if wantsJSON(command) {
		return view.JSON(command.OutOrStdout(), v)
	}
	return view.Text(command.OutOrStdout(), v)
}
