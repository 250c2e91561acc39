package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bobbin/scenarios/internal/lab"
)

const welcome = `
The lab is up. Ctrl-C stops it.

  ResourceManager  %s/cluster/nodes
  Configuration    %s
  Bobbin's log     %s

Run a job from another terminal:

  go run ./scenarios/cmd/lab run --dir %s dshell -shell_command id -num_containers 2 -master_memory 512

Its output lands under %s
`

func upCommand() *cobra.Command {
	var (
		dir         string
		assignments []string
	)
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Run HDFS, a ResourceManager and Bobbin until Ctrl-C",
		Long:  "Run HDFS, a ResourceManager and Bobbin until Ctrl-C.\n\nWith -D yarn.sharedcache.enabled=true a SharedCacheManager runs too.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := parseSettings(assignments)
			if err != nil {
				return err
			}
			return withLab(lab.Options{Dir: dir, Settings: settings}, func(l *lab.Lab) error { return up(cmd.Context(), l) })
		},
	}
	cmd.Flags().StringVar(&dir, "dir", "", "keep the lab in this `folder` (default: a temporary one)")
	cmd.Flags().StringArrayVarP(&assignments, "define", "D", nil, "put `key=value` in the site files")
	return cmd
}

func parseSettings(assignments []string) (map[string]string, error) {
	settings := map[string]string{}
	for _, assignment := range assignments {
		key, value, found := strings.Cut(assignment, "=")
		if !found || key == "" {
			return nil, fmt.Errorf("-D %s: want key=value", assignment)
		}
		settings[key] = value
	}
	return settings, nil
}

func up(ctx context.Context, l *lab.Lab) error {
	progress("Building Bobbin")
	binary, err := lab.BuildBobbin(l.Dir())
	if err != nil {
		return err
	}
	if err := startMasters(ctx, l); err != nil {
		return err
	}
	if l.Setting("yarn.sharedcache.enabled") == "true" {
		if err := l.StartContext(ctx, lab.SharedCacheManager); err != nil {
			return err
		}
	}
	if err := l.StartBobbin(binary); err != nil {
		return err
	}
	if err := l.AwaitNodes(ctx, 1); err != nil {
		return err
	}
	fmt.Printf(welcome, l.ResourceManagerURL(), l.ConfDir(), l.LogPath(lab.Bobbin),
		shellQuote(l.Dir()), l.Setting("yarn.nodemanager.log-dirs"))
	return watch(ctx, l)
}

// watch returns when ctx ends, or with an error when a daemon does.
func watch(ctx context.Context, l *lab.Lab) error {
	for {
		select {
		case <-ctx.Done():
			progress("Stopping the lab")
			return nil
		case <-time.After(time.Second):
			if err := l.Check(); err != nil {
				return err
			}
		}
	}
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
