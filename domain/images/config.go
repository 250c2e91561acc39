package images

import (
	"cmp"
	"slices"
	"strings"
)

// MostConfigBytes bounds an image's config, and each of its manifests.
const MostConfigBytes = 4 << 20

// usualPath is Docker's, for an image that sets none.
const usualPath = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// Config is what counts of an image's. The names are those of its JSON.
type Config struct {
	Env, Entrypoint, Cmd   []string
	WorkingDir, StopSignal string
}

// Environment returns the image's variables, as NAME=VALUE. Of two with one name, the later counts.
func (c *Config) Environment() []string { return append([]string{usualPath}, c.Env...) }

// Argv returns the entry point with some arguments or, if there are none, with the image's own.
func (c *Config) Argv(arguments []string) []string {
	if len(arguments) == 0 {
		arguments = c.Cmd
	}
	return slices.Concat(c.Entrypoint, arguments)
}

// Dir is where the entry point starts.
func (c *Config) Dir() string { return cmp.Or(c.WorkingDir, "/") }

// Arguments splits a launch's commands at commas, as Hadoop does for an entry point.
func Arguments(commands string) []string {
	return strings.FieldsFunc(strings.TrimSpace(commands), func(r rune) bool { return r == ',' })
}

// OpaqueAttribute marks a directory of an unpacked layer that hides those of lower ones. A process needs no privilege to set it.
const OpaqueAttribute = "user.overlay.opaque"
