package settings

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"bobbin/adapters/linux"
	"bobbin/adapters/siteconf"
)

// embeddedStop allows for the removal of very large trees, since nothing comes after to finish it.
const embeddedStop = 5 * time.Minute

// Embedded returns the settings of a node that lives in dir and has no cluster. It needs no
// setting at all, and ignores those that name the directories and addresses of the host's real node.
func Embedded(config *siteconf.Config, dir string) (Node, error) {
	return newReader(config, os.Geteuid() == 0).embedded(dir)
}

func (r *reader) embedded(dir string) (Node, error) {
	host := &r.node.Host
	host.StateDir, host.LocalDirs, host.LogDirs = dir, []string{filepath.Join(dir, "local")}, []string{filepath.Join(dir, "logs")}
	host.CallerFiles, host.Environment.Host = true, "localhost"
	r.node.Core.StopTimeout = embeddedStop
	switch {
	case !r.root:
		host.Node, host.Environment.Home = linux.Self(), cmp.Or(os.Getenv("HOME"), host.Environment.Home)
		r.notice(withoutRoot)
	case r.String(uidRange) != "" || r.Bool(usePool):
		host.Node, host.Pool = r.reservedAccount(), r.pool(r.capacity().VCores)
	default:
		host.Node, host.Pool = r.reservedAccount(), r.unusedRange(builtInFirst, builtInLast)
	}
	return r.result()
}
