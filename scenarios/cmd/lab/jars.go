package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"bobbin/scenarios/internal/lab"
)

func jarsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "jars",
		Short: "Fetch Hadoop's jars if they are missing, and print their folder",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			dir, err := lab.Jars()
			if err != nil {
				return err
			}
			fmt.Println(dir)
			return nil
		},
	}
}
