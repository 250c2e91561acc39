package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"bobbin/scenarios/internal/lab"
)

func jarsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "jars",
		Short: "Fetch Hadoop's jars and Spark if they are missing, and print the folder of the jars",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			dir, err := lab.Jars()
			if err != nil {
				return err
			}
			fmt.Println(dir)
			_, err = lab.InstallSpark()
			return err
		},
	}
}
