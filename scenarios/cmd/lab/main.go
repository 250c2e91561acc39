// Command lab runs a Hadoop cluster on loopback with Bobbin as its node, to try it or to time it.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"bobbin/scenarios/internal/lab"
)

// submitter needs no account on the host.
const submitter = "alice"

func main() {
	root := &cobra.Command{
		Use:               "lab",
		Short:             "Run Hadoop " + lab.Version + " on loopback, with Bobbin as its node",
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(upCommand(), runCommand(), benchCommand(), benchFetchCommand(), benchRecoveryCommand(), benchShuffleCommand(), benchJobsCommand(),
		benchScaleCommand(), benchSparkCommand(), benchPySparkCommand(), jarsCommand())

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "lab:", err)
		os.Exit(1)
	}
}

func progress(message string) { fmt.Fprintln(os.Stderr, message) }
