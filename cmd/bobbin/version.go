package main

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/adapters/yarn"
	"bobbin/cmd/bobbin/internal/view"
)

// version is set by the linker for a package. Otherwise it is what Go has read from git, if anything.
var version string

func newVersion() *cobra.Command {
	return reporting(&cobra.Command{
		Use: "version", Short: "Print the version of this binary", Example: "  bobbin version --json", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			built, _ := build()
			return show(command, view.Version{
				Version: built, NodeManager: yarn.Version,
				Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
			})
		},
	})
}

// build returns this binary's version and, if Go has read that from git, the time of its commit.
func build() (name, committed string) {
	var stamped string
	if info, ok := debug.ReadBuildInfo(); ok {
		stamped = strings.TrimPrefix(info.Main.Version, "v")
		for _, setting := range info.Settings {
			if setting.Key == "vcs.time" {
				committed = setting.Value
			}
		}
	}
	return cmp.Or(version, stamped, "(devel)"), committed
}
