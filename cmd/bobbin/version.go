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
			var stamped string
			if build, ok := debug.ReadBuildInfo(); ok {
				stamped = strings.TrimPrefix(build.Main.Version, "v")
			}
			return show(command, view.Version{
				Version: cmp.Or(version, stamped, "(devel)"), NodeManager: yarn.Version,
				Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
			})
		},
	})
}
