package main

import (
	"bobbin/domain/inert"

	"fmt"
	"os"

	"github.com/spf13/cobra"

	"bobbin/adapters/groups"
	"bobbin/adapters/linux"
	"bobbin/adapters/settings"
	"bobbin/adapters/siteconf"
	"bobbin/cmd/bobbin/internal/view"
	"bobbin/domain/tags"
)

func newTags(s *site) *cobra.Command {
	command := group("tags", "Look at the network tags")
	command.AddCommand(newTagsResolve(s), newTagsRules(s))
	return command
}

func newTagsResolve(s *site) *cobra.Command {
	return reporting(&cobra.Command{
		Use:   "resolve USER",
		Short: "Say which tag a submitter's containers get, and by which rule",
		Long: `Read the mapping file and, if it matters, look the submitter's groups up as the
node would. No node need be running.`,
		Example: "  bobbin tags resolve alice --conf /etc/hadoop/conf",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			config, err := s.load()
			if err != nil {
				return err
			}
			mapping, err := readMapping(config)
			if err != nil {
				return err
			}
			user, found := args[0], []string(nil)
			if mapping.NeedsGroups(user) {
				options, err := settings.Groups(config)
				if err != nil {
					return err
				}
				if found, err = groups.New(options).Groups(command.Context(), user); err != nil {
					return fmt.Errorf("the containers of %q would fail, since their groups cannot be found: %w", user, err)
				}
			}
			return show(command, view.Tag(user, found, mapping.Choose(user, found)))
		},
	})
}

// readMapping prints the file's warnings.
func readMapping(config *siteconf.Config) (tags.Mapping, error) {
	file, err := settings.TagFile(config)
	if err != nil {
		return tags.Mapping{}, err
	}
	mapping, warnings, err := linux.ReadTags(file)
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "bobbin: warning:", inert.Text(warning))
	}
	return mapping, err
}
