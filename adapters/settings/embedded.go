package settings

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"bobbin/adapters/linux"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/siteconf"
	"bobbin/domain/pool"
)

// embeddedStop allows for the removal of very large trees, since nothing comes after to finish it.
const embeddedStop = 5 * time.Minute

// everyBucket is open to a command, since the credentials are its caller's own.
var everyBucket = []string{"s3a://*", "gs://*", "abfs://*"}

// Embedded returns the settings of a node that lives in dir and has no cluster. It needs no
// setting at all, and ignores those that name the directories and addresses of the host's real node.
func Embedded(config *siteconf.Config, dir string, asksForGPUs bool) (Node, error) {
	r := newReader(config, os.Geteuid() == 0)
	r.readEmbeddedGPUs(asksForGPUs)
	return r.embedded(dir)
}

func (r *reader) embedded(dir string) (Node, error) {
	host := &r.node.Host
	host.StateDir, host.LocalDirs, host.LogDirs = dir, []string{filepath.Join(dir, "local")}, []string{filepath.Join(dir, "logs")}
	host.CallerFiles, host.Environment.CallersPath, host.Environment.Host = true, true, "localhost"
	r.node.Core.StopTimeout = embeddedStop
	r.readPersonalImages()
	if r.readRule() {
		r.enforceRule()
	}
	if !r.root {
		host.Node, host.Environment.Home = linux.Self(), cmp.Or(os.Getenv("HOME"), host.Environment.Home)
		r.node.Core.Accounts = fmt.Sprint("node:", host.Node.UID)
		r.notice(withoutRoot)
		r.openStores(everyBucket)
		return r.result()
	}
	host.Node, r.node.Core.Accounts = r.reservedAccount(), "pool"
	r.rule.Node = host.Node
	if keys.UIDRange.IsSet(r) || keys.UsePool.In(r) {
		host.Pool = r.pool(r.capacity().VCores)
	} else {
		host.Pool = r.unusedRange(pool.Embedded, r.accounts().Uses)
	}
	r.openStores(everyBucket)
	return r.result()
}
