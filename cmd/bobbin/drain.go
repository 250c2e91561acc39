package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"bobbin/adapters/settings"
	"bobbin/adapters/yarn"
	"bobbin/domain"
)

func newDrain(s *site) *cobra.Command {
	command := &cobra.Command{
		Use:   "drain",
		Short: "Take no more containers, and wait until nothing needs the node",
		Long: `Have the ResourceManager give the running node no more containers. Then wait until
each application that has run here has finished, since it may need its outputs, and
its logs have been uploaded. The node can then be stopped at no cost to any job.

The node's account, or its principal, must be in yarn.admin.acl. The node takes
containers again once it is restarted. The status is 1 if the time runs out.`,
		Example: "  sudo bobbin drain --conf /etc/hadoop/conf --timeout 1h && sudo systemctl stop bobbin",
		Args:    cobra.NoArgs,
	}
	patience := command.Flags().Duration("timeout", 0, "give up after this `TIME`, and not never")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *patience < 0 {
			return usageError{errors.New("--timeout cannot be less than zero")}
		} else if *patience > 0 {
			ctx, cancel := context.WithTimeoutCause(command.Context(), *patience, fmt.Errorf("the node is still needed after %s", *patience))
			defer cancel()
			command.SetContext(ctx)
		}
		q := &inquiry{site: s}
		if err := q.withhold(command); err != nil {
			return err
		}
		err := q.awaitIdle(command)
		if err != nil && command.Context().Err() != nil {
			return context.Cause(command.Context())
		}
		return err
	}
	return command
}

// withhold asks the node for its id, since the kernel may have chosen its port.
func (q *inquiry) withhold(command *cobra.Command) error {
	report, err := q.ask(command, domain.Subject{})
	if err != nil {
		return err
	}
	host, port, err := net.SplitHostPort(report.Node)
	if err != nil {
		return fmt.Errorf("the node is in no cluster: %w", err)
	}
	node := yarn.Identity{Host: host}
	node.Port, _ = strconv.Atoi(port) // which the node wrote
	config, err := q.site.load()
	if err != nil {
		return err
	}
	options, identity, err := settings.Administrator(config)
	if err != nil {
		return err
	}
	return yarn.Withhold(command.Context(), node, options, commandLogin(identity))
}

func (q *inquiry) awaitIdle(command *cobra.Command) error {
	looks := time.Tick(time.Second)
	for told := 0; ; {
		report, err := q.ask(command, domain.Subject{})
		if err != nil {
			return err
		}
		switch needs := report.Inventory.NeededBy(); {
		case needs == 0 && report.Inventory.Capacity.MemoryMB == 0: // it has heard, so the ResourceManager has acted
			command.Println(report.Node, "is drained")
			return nil
		case needs != told && needs > 0:
			command.Println("waiting for applications:", needs)
			told = needs
		}
		select {
		case <-looks:
		case <-command.Context().Done():
			return command.Context().Err()
		}
	}
}
