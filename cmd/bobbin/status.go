package main

import (
	"github.com/spf13/cobra"

	"bobbin/cmd/bobbin/internal/view"
)

func newStatus(s *site) *cobra.Command {
	q := &inquiry{site: s}
	return q.live(q.ofWhole(view.Status), &cobra.Command{
		Use:   "status",
		Short: "Show the running node's health, load and containers",
		Long: `Ask the running node what is amiss, and what it holds. Containers that wait for
something come first, each with what that is. "bobbin explain" tells one's story.`,
		Example: `  bobbin status --conf /etc/hadoop/conf
  bobbin status --watch
  bobbin status --json | jq -r '.containers[] | select(.why) | .id'`,
		Args: cobra.NoArgs,
	})
}
