package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

func benchRecoveryCommand() *cobra.Command {
	var containers, restarts int
	cmd := &cobra.Command{
		Use:   "bench-recovery",
		Short: "Time Bobbin's restart after kill -9, and weigh its memory",
		Long: "Time Bobbin's restart after kill -9, and weigh its memory, under sleeping containers.\n\n" +
			"It fails unless every restart answers within 1 second, and all of Bobbin comes to at most 2 MiB a container.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case containers < 1 || containers > mostContainers:
				return fmt.Errorf("--containers must be from 1 to %d", mostContainers)
			case restarts < 1:
				return errors.New("--restarts must be at least 1")
			case os.Geteuid() != 0:
				return errors.New("pool users need root")
			}
			l, err := lab.New(lab.Options{LogLevel: "WARN", Settings: map[string]string{"yarn.nodemanager.recovery.enabled": "true"}})
			if err != nil {
				return err
			}
			result, err := measureRecovery(cmd.Context(), l, containers, restarts)
			if err == nil {
				fmt.Print(result.table())
				err = result.verdict()
			}
			return errors.Join(err, l.Close())
		},
	}
	cmd.Flags().IntVar(&containers, "containers", 200, "how many sleep on the node")
	cmd.Flags().IntVar(&restarts, "restarts", 10, "how often Bobbin is killed")
	return cmd
}

func measureRecovery(ctx context.Context, l *lab.Lab, containers, restarts int) (result recovery, err error) {
	result = recovery{containers: containers, hardware: describeHardware()}
	binary, err := buildBobbin(l)
	if err != nil {
		return result, err
	}
	progress("Starting the ResourceManager in " + l.Dir())
	if err := l.StartContext(ctx, lab.ResourceManager); err != nil {
		return result, err
	}
	if err := l.StartBobbin(binary); err != nil {
		return result, err
	}
	if err := l.AwaitNodes(ctx, 1); err != nil {
		return result, err
	}
	if result.idle, err = weigh(l, 0); err != nil {
		return result, err
	}

	progress(fmt.Sprintf("Starting %d containers", containers))
	master, err := startSleepers(ctx, l, containers)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, master.finish()) }()
	if err := master.expect("running"); err != nil {
		return result, err
	}
	if result.launched, err = weigh(l, containers); err != nil {
		return result, err
	}
	progress(fmt.Sprintf("Killing Bobbin %d times", restarts))
	for range restarts {
		took, err := timeRestart(l, binary, master)
		if err != nil {
			return result, err
		}
		result.restarts = append(result.restarts, took)
	}
	result.recovered, err = weigh(l, containers)
	return result, err
}

// timeRestart kills the warden and the node, and counts from just before the new process is forked.
func timeRestart(l *lab.Lab, binary string, master *sleepers) (time.Duration, error) {
	for _, child := range probe.Process(l.PID(lab.Bobbin)).Children(nodeProcess) {
		node, err := os.FindProcess(int(child))
		if err == nil {
			err = node.Kill()
		}
		if err != nil {
			return 0, err
		}
	}
	if err := l.Kill(lab.Bobbin); err != nil {
		return 0, err
	}
	unwatched := master.watchForRestart()
	began := time.Now()
	// Started even if the client has failed, since only Bobbin can clear its containers away.
	if err := errors.Join(unwatched, l.StartBobbin(binary)); err != nil {
		return 0, err
	}
	err := master.expect("running")
	return time.Since(began), errors.Join(err, l.Check())
}
