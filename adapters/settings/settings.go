// Package settings turns Hadoop's keys into the configurations of the core and the adapters.
package settings

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bobbin/adapters/aggregator"
	"bobbin/adapters/finished"
	"bobbin/adapters/gpu"
	"bobbin/adapters/groups"
	"bobbin/adapters/linux"
	"bobbin/adapters/logbook"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/sharedcache"
	"bobbin/adapters/siteconf"
	"bobbin/domain"
	"bobbin/domain/pool"
	"bobbin/ports"
)

// Node is what a node needs, with or without a cluster.
type Node struct {
	Core domain.Config
	Host linux.Config
	// Uploads is zero unless the shared cache is on.
	Uploads sharedcache.Options
	// Aggregator is zero unless logs are aggregated.
	Aggregator aggregator.Options
	// GPUTool has no path unless the node leases GPUs and has nvidia-smi.
	GPUTool gpu.Tool
	// Groups is zero unless tagging or an ACL needs them.
	Groups  groups.Options
	Workers map[ports.Lane]int
	Log     logbook.Options
	// RecordingBytes bounds the recording of the node's events. With zero there is none.
	RecordingBytes int64
	Finished       finished.Options
	// Notices say where Bobbin will do less than the settings ask.
	Notices []string
}

// reader notes each bad value in the configuration, so that all are reported at once.
type reader struct {
	*siteconf.Config
	root bool
	node Node
	// faults are those that belong to no key of the site files.
	faults []error

	credentialStores  map[string]openedStore // by URI
	storeSecrets      map[string]string
	authorities       *string // of ssl-client.xml, once it has been read
	lacksStoreSecrets bool    // a provider that may have some cannot be read

	rule      pool.Rule
	detected  linux.Hardware
	offered   *domain.Capacity
	hostFiles fs.FS
	host      *pool.Host
	// storeSettings is nil until something needs an object store.
	storeSettings map[string]string
	// directoryUses asks the host's directory service for a range of ids.
	directoryUses func(pool.Range) []string
}

func newReader(config *siteconf.Config, root bool) *reader {
	r := &reader{Config: config, root: root, hostFiles: os.DirFS("/"), directoryUses: linux.DirectoryUses}
	r.node.Core = domain.Config{
		PoolWait:          keys.PoolWait.In(r),
		KillGrace:         keys.KillGrace.In(r),
		RememberStopped:   keys.RememberStopped.In(r),
		LogRetention:      keys.LogRetention.In(r),
		RetryPause:        keys.RetryPause.In(r),
		DeleteDelay:       r.deleteDelay(),
		MaxDiagnostics:    int(keys.MaxDiagnostics.In(r)),
		CacheBytes:        keys.CacheMB.In(r) << 20,
		EvictEvery:        keys.EvictEvery.In(r),
		FilesPerDirectory: int(keys.FilesPerDirectory.In(r)),
		Disks:             r.diskRules(),
	}
	r.node.Host = linux.Config{
		CgroupRoot: keys.CgroupRoot.In(r), WritablePaths: keys.WritablePaths.In(r),
		ScratchDirs: r.scratchDirs(), Environment: r.environment(), FileSystems: r.sources(),
	}
	r.node.Workers = map[ports.Lane]int{
		ports.LaneLaunch: 16,
		ports.LaneGroups: 16,
		ports.LaneDelete: int(keys.DeleteThreads.In(r)),
		// Hadoop's setting is for public resources alone, and each container there has a localizer besides.
		ports.LaneFetch: int(keys.FetchThreads.In(r)) + 28,
		ports.LanePull:  32,
	}
	r.node.RecordingBytes = keys.RecordingMB.In(r) << 20
	r.node.Finished = finished.Options{Bytes: keys.FinishedMB.In(r) << 20, Keep: r.node.Core.LogRetention}
	r.node.Host.DebugInfo = r.debugInfo()
	r.node.Log = r.logging()
	return r
}

func (r *reader) result() (Node, error) {
	r.resourceLimits()
	r.readLogLimits()
	r.readNetwork()
	if r.node.Core.Tagging {
		r.node.Groups = r.groups()
	}
	for _, account := range r.node.Host.Pool {
		r.node.Core.Pool = append(r.node.Core.Pool, domain.UID(account.UID))
	}
	r.node.Core.LocalDirs, r.node.Core.LogDirs = r.node.Host.LocalDirs, r.node.Host.LogDirs
	r.node.Host.Disks = r.node.Core.Disks
	return r.node, errors.Join(r.Err(), errors.Join(r.faults...))
}

func (r *reader) notice(text string) { r.node.Notices = append(r.node.Notices, text) }

const forEver = 100 * 365 * 24 * time.Hour

func (r *reader) deleteDelay() time.Duration {
	delay := keys.DeleteDelay.In(r)
	if delay == -time.Second {
		return forEver
	}
	if delay < 0 {
		r.Reject(keys.DeleteDelay.Name, "cannot be negative, except -1 for ever")
	}
	return min(delay, forEver)
}

// dirs reads a list of local paths, which Hadoop also takes as file: URLs.
func (r *reader) dirs(key keys.Setting[[]string]) []string {
	var dirs []string
	seen := map[string]bool{}
	for _, dir := range key.In(r) {
		if absolute, err := filepath.Abs(r.localPath(key.Name, dir)); err == nil && !seen[absolute] {
			seen[absolute], dirs = true, append(dirs, absolute)
		}
	}
	if len(dirs) == 0 {
		r.Reject(key.Name, "needs a directory")
		return []string{""}
	}
	return dirs
}

func (r *reader) localPath(key, name string) string {
	if parsed, err := url.Parse(name); err == nil && parsed.Scheme == "file" {
		name = parsed.Path
	}
	if strings.Contains(name, "${") || strings.Contains(name, "://") {
		r.Reject(key, "is not a local path, or names a variable that is not set")
	}
	return name
}
