package fetch

import (
	"slices"

	"bobbin/adapters/internal/objects"
	"bobbin/adapters/settings/keys"
)

// Reads reports whether a key of the families dfs.* and fs.* makes a difference in [Options.Settings].
func Reads(key string) bool {
	return objects.Reads(key) || slices.ContainsFunc(keys.HDFSKeys(), func(read string) bool { return keys.Matches(read, key) })
}
