package main

import (
	"github.com/spf13/cobra"

	"bobbin/cmd/bobbin/internal/view"
)

func newCache(s *site) *cobra.Command {
	cache, q := group("cache", "Look at the downloaded resources"), &inquiry{site: s}
	cache.AddCommand(q.live(q.ofWhole(view.Cache), &cobra.Command{
		Use:     "ls",
		Aliases: []string{"list"},
		Short:   "List the running node's downloads, and count its hits, uploads and failures",
		Example: "  bobbin cache ls --conf /etc/hadoop/conf",
		Args:    cobra.NoArgs,
	}))
	return cache
}
