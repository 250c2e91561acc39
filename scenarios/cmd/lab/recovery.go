package main

import (
	"context"
	"errors"
	"fmt"
	"syscall"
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
			}
			options := lab.Options{LogLevel: "WARN", Settings: map[string]string{"yarn.nodemanager.recovery.enabled": "true"}}
			result := recovery{containers: containers}
			if err := withLab(options, func(l *lab.Lab) error { return result.measure(cmd.Context(), l, restarts) }); err != nil {
				return err
			}
			fmt.Print(result.table())
			return result.verdict()
		},
	}
	cmd.Flags().IntVar(&containers, "containers", 200, "how many sleep on the node")
	cmd.Flags().IntVar(&restarts, "restarts", 10, "how often Bobbin is killed")
	return cmd
}

func (r *recovery) measure(ctx context.Context, l *lab.Lab, restarts int) error {
	binary, err := startAlone(ctx, l)
	if err != nil {
		return err
	}
	if r.idle, err = weigh(l, 0); err != nil {
		return err
	}
	return withMaster(ctx, l, 0, func(m *master) (err error) {
		progress(fmt.Sprintf("Starting %d containers", r.containers))
		m.ask("hold", r.containers-1)
		m.ask("hold-fetching", r.containers) // so that a worker is there to be weighed
		m.ask("running")
		if r.launched, err = weigh(l, r.containers); err != nil {
			return err
		}
		progress(fmt.Sprintf("Killing Bobbin %d times", restarts))
		for range restarts {
			took, err := timeRestart(l, binary, m)
			if err != nil {
				return err
			}
			r.restarts = append(r.restarts, took)
		}
		r.recovered, err = weigh(l, r.containers)
		m.ask("hold", 0)
		return err
	})
}

// timeRestart kills the warden and the node, and counts from just before the new process is forked.
func timeRestart(l *lab.Lab, binary string, m *master) (time.Duration, error) {
	for _, child := range probe.Process(l.PID(lab.Bobbin)).Children(nodeProcess) {
		if err := syscall.Kill(int(child), syscall.SIGKILL); err != nil {
			return 0, err
		}
	}
	if err := l.Kill(lab.Bobbin); err != nil {
		return 0, err
	}
	m.ask("down")
	began := time.Now()
	// Started even if the client has failed, since only Bobbin can clear its containers away.
	if err := l.StartBobbin(binary); err != nil {
		return 0, err
	}
	m.ask("running")
	return time.Since(began), errors.Join(m.err, l.Check())
}
