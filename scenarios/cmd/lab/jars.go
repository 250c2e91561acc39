package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"bobbin/scenarios/internal/lab"
)

func jarsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "jars",
		Short: "Fetch Hadoop's jars and Spark if they are missing, and print the folder of the jars",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			var spark errgroup.Group // beside Maven, which mostly waits
			spark.Go(func() error {
				_, err := lab.InstallSpark()
				return err
			})
			dir, err := lab.Jars()
			if err := errors.Join(err, spark.Wait()); err != nil {
				return err
			}
			fmt.Println(dir)
			return nil
		},
	}
}
