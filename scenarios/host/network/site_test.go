package network

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/scenarios/internal/probe"
)

// alice has a tag of her own, bob that of his group, and carol the default.
const (
	userTag    = "0x100000a1"
	groupTag   = "0x200000b2"
	defaultTag = "0x99999999"

	mapping = `{
  "users": [{"name": "alice", "network-tag-id": "` + userTag + `"}],
  "groups": [{"name": "ingest", "network-tag-id": "` + groupTag + `"}],
  "default-network-tag-id": "` + defaultTag + `"
}`

	tagging  = "yarn.nodemanager.network-tagging-handler.enabled"
	uidRange = "bobbin.pool.uid-range"
)

var tagOf = map[string]string{"alice": userTag, "bob": groupTag, "carol": defaultTag}

// site is a host with only loopback, and Bobbin configured to tag. It is the namespaces of the
// test's own thread, so only the test's goroutine may start commands and open listeners.
type site struct {
	*probe.Plot
	t *testing.T
	// classes is the net_cls cgroup that commands start in, if that is mounted.
	classes  string
	settings map[string]string
}

// newSite has net_cls mounted if the host can have it.
func newSite(t *testing.T) *site {
	t.Helper()
	return openSite(t, slices.Contains(mechanisms(), byClassID))
}

func openSite(t *testing.T, withNetCls bool) *site {
	t.Helper()
	probe.NeedRoot(t)
	t.Parallel()
	s := &site{Plot: probe.NewPlot(t), t: t} // first, since its uids are reserved in the host's network namespace
	must(t, os.Mkdir(s.commandsCgroup(), 0o755))
	must(t, unshareMounts())
	must(t, unix.Unshare(unix.CLONE_NEWNET))
	if options := s.hideNetCls(); withNetCls {
		s.mountNetCls(options)
	}
	s.tool("", "ip", "link", "set", "lo", "up", "mtu", "1500")
	for _, dir := range []string{"conf", "tmp", "shared"} {
		must(t, os.Mkdir(s.path(dir), 0o755))
	}
	s.settings = map[string]string{
		tagging: "true", uidRange: s.UIDRange(), "bobbin.pool.writable-paths": s.path("shared"),
		"bobbin.cgroup.root":                         s.Cgroup,
		"hadoop.user.group.static.mapping.overrides": "alice=ingest;bob=staff,ingest;carol=staff",
	}
	s.writeMapping(mapping)
	return s
}

// eachMechanism runs a test on a site that tags in only that way.
func eachMechanism(t *testing.T, test func(s *site, by string)) {
	t.Helper()
	t.Parallel()
	for _, by := range mechanisms() {
		t.Run(by, func(t *testing.T) {
			s := newSite(t)
			s.settings["bobbin.tags.by"] = by
			test(s, by)
		})
	}
}

// commandsCgroup keeps processes out of the plot's own, which could otherwise hand no controller down.
func (s *site) commandsCgroup() string { return filepath.Join(s.Cgroup, "commands") }

func (s *site) wantNothingLeft() {
	s.t.Helper()
	for _, thing := range slices.Concat(s.Remains(), s.Leases(), cgroupsBeneath(s.classes)) {
		if thing != s.commandsCgroup() {
			s.t.Errorf("left behind: %s", thing)
		}
	}
}

func (s *site) path(name string) string { return filepath.Join(s.Dir, name) }

func (s *site) mappingFile() string { return s.path("conf/network-tags.json") }

func (s *site) writeMapping(content string) {
	s.t.Helper()
	must(s.t, os.WriteFile(s.mappingFile(), []byte(content), 0o644))
}

func (s *site) startBobbin(command string, args ...string) *process {
	s.t.Helper()
	all := append(strings.Fields(command), "--conf", s.path("conf"))
	for _, key := range slices.Sorted(maps.Keys(s.settings)) {
		all = append(all, "-D", key+"="+s.settings[key])
	}
	return s.start(s.command(binary, append(all, args...)...))
}

// application is an item of a workload.
type application struct {
	User    string   `json:"user"`
	Command string   `json:"command"`
	Files   []string `json:"files,omitempty"`
	Image   string   `json:"image,omitempty"`
}

// startWorkload starts the site's one node, so each call is a restart of it.
func (s *site) startWorkload(applications ...application) *process {
	s.t.Helper()
	content, err := json.Marshal(map[string]any{"applications": applications})
	must(s.t, err)
	must(s.t, os.WriteFile(s.path("workload.json"), content, 0o644))
	return s.startBobbin("run", "--state", s.path("state"), "-f", s.path("workload.json"))
}

// startServe starts a NodeManager whose ResourceManager is down.
func (s *site) startServe() *process {
	s.t.Helper()
	return s.startBobbin("serve", "-Dyarn.nodemanager.hostname=127.0.0.1", "-Dyarn.resourcemanager.hostname=127.0.0.1",
		"-Dyarn.nodemanager.webapp.address=127.0.0.1:0", "-Dhadoop.tmp.dir="+s.path("node"), "-Dyarn.log.dir="+s.path("node"))
}

const usePool = "yarn.nodemanager.linux-container-executor.secure-mode.use-pool-user"

// pauseUntil is shell code that waits for [site.allow].
func (s *site) pauseUntil(name string) string {
	return fmt.Sprintf("until [ -e %s ]; do sleep 0.05; done\n", s.path("shared/"+name))
}

func (s *site) allow(name string) {
	s.t.Helper()
	must(s.t, os.WriteFile(s.path("shared/"+name), nil, 0o644))
}

// tagCgroups returns the inode of each tag's cgroup in the v2 hierarchy.
func (s *site) tagCgroups() map[string]uint64 {
	s.t.Helper()
	dirs, err := filepath.Glob(s.Cgroup + "/bobbin-*/tag-*")
	must(s.t, err)
	inodes := map[string]uint64{}
	for _, dir := range dirs {
		var stat unix.Stat_t
		must(s.t, unix.Stat(dir, &stat))
		inodes[strings.TrimPrefix(filepath.Base(dir), "tag-")] = stat.Ino
	}
	return inodes
}
