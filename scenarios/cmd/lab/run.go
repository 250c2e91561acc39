package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"bobbin/scenarios/internal/lab"
)

func runCommand() *cobra.Command {
	var dir, user string
	cmd := &cobra.Command{
		Use:   "run --dir FOLDER [--user NAME] TOOL [ARG...]",
		Short: "Run a Hadoop client against a lab that is up",
		Long: "Run a Hadoop client against a lab that is up.\n\n" +
			"TOOL is fs, distcp, dshell, examples, logs, node, rmadmin, streaming, yarn, a class name or a .java file.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if dir == "" {
				return errors.New("give --dir the folder that `lab up` printed, or set LAB_DIR")
			}
			l, err := lab.Attach(dir)
			if err != nil {
				return err
			}
			client := l.Command(cmd.Context(), user, args[0], args[1:]...)
			client.Stdin, client.Stdout, client.Stderr = os.Stdin, os.Stdout, os.Stderr
			if err := client.Run(); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return nil
		},
	}
	cmd.Flags().SetInterspersed(false) // what follows TOOL is the tool's
	cmd.Flags().StringVar(&dir, "dir", os.Getenv("LAB_DIR"), "the lab's `folder`, if not $LAB_DIR")
	cmd.Flags().StringVar(&user, "user", submitter, "act as this Hadoop `user`")
	return cmd
}
