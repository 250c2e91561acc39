package linux

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain"
	"bobbin/domain/pool"
	"bobbin/ports"
	"bobbin/ports/porttest"
)

var (
	must    = linuxtest.Must
	refused = linuxtest.Refused
	await   = linuxtest.Await
)

// TestMain lets the test binary play the other roles.
func TestMain(m *testing.M) {
	BecomeWorker()
	if IsNode() {
		os.Exit(playNode())
	}
	if len(os.Args) > 1 && os.Args[1] == keysRole {
		os.Exit(playWithKeys(os.Args[2]))
	}
	if len(os.Args) > 1 && os.Args[1] == queueRole {
		os.Exit(playWithQueue(os.Args[2]))
	}
	if len(os.Args) > 1 && os.Args[1] == borrowRole {
		os.Exit(borrowStatusFile())
	}
	m.Run()
}

// rig is a warden with two disks of each kind, in a directory of its own.
type rig struct {
	*Warden
	t      *testing.T
	config Config
	dir    string
	// shared is writable for containers, and the test's way to talk with them.
	shared     string
	alice, bob domain.Tenant
	launched   []domain.Placement
}

// newRig returns one that is not open yet. It has a pool only for root.
func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{t: t, dir: linuxtest.OpenDir(t), alice: domain.Tenant{User: "alice"}, bob: domain.Tenant{User: "bob"}}
	r.shared = r.mkdir("shared", 0o777)
	r.config = Config{
		StateDir: r.path("state"), Node: Self(), WritablePaths: []string{r.shared}, PublicUploads: true, TenantUploads: true,
		Environment: Environment{
			Host: "worker1", Port: 8041, HTTPPort: 8042, Home: "/home/",
			Variables: map[string]string{"PATH": "/usr/bin:/bin"}, Whitelist: []string{"PATH"},
		},
	}
	r.placeDisks(r.dir)
	if os.Geteuid() == 0 {
		first := linuxtest.UIDs(t)
		accounts := pool.Range{First: first, Last: first + 3}.Accounts()
		r.config.Node, r.config.Pool = accounts[0], accounts[1:]
		r.alice.UID, r.bob.UID = domain.UID(first+1), domain.UID(first+2)
	}
	return r
}

// pooledRig returns one that is open, with uids claimed for alice and bob.
func pooledRig(t *testing.T, adjust ...func(*rig)) *rig {
	t.Helper()
	linuxtest.NeedRoot(t)
	return openRig(t, adjust...)
}

func openRig(t *testing.T, adjust ...func(*rig)) *rig {
	t.Helper()
	r := newRig(t)
	for _, f := range adjust {
		f(r)
	}
	r.open()
	if len(r.config.Pool) > 0 {
		must(t, r.claim(r.alice))
		must(t, r.claim(r.bob))
	}
	return r
}

func withoutPool(r *rig) { r.config.Pool, r.alice.UID, r.bob.UID = nil, 0, 0 }

// neighbour returns another node with the same accounts, which is open.
func (r *rig) neighbour() *rig {
	other := newRig(r.t)
	other.config.Node, other.config.Pool, other.alice, other.bob = r.config.Node, r.config.Pool, r.alice, r.bob
	other.open()
	return other
}

func (r *rig) placeDisks(dir string) {
	r.config.LocalDirs, r.config.LogDirs = []string{dir + "/local1", dir + "/local2"}, []string{dir + "/logs1", dir + "/logs2"}
}

// open closes the last warden, which leaves its containers running as a crash does.
func (r *rig) open() {
	r.t.Helper()
	if r.Warden != nil {
		r.Close()
	}
	warden, err := Open(r.config)
	must(r.t, err)
	if r.Warden == nil {
		r.t.Cleanup(r.dismantle) // only now, so that it comes before the removal of any of its directories
	}
	r.Warden = warden
}

// dismantle leaves no process, claim or cgroup on the machine.
func (r *rig) dismantle() {
	r.open()
	defer r.Close()
	ctx := context.Background()
	for _, at := range r.launched {
		if at.Tenant.UID == 0 {
			must(r.t, porttest.Tell(ctx, r, domain.SendSignal{Placement: at, Signal: domain.SignalKill}))
			_, err := porttest.Ask(ctx, r, domain.Await{Placement: at, Leftovers: true})
			must(r.t, err)
			must(r.t, porttest.Tell(ctx, r, domain.RemoveContainer{Placement: at}))
		}
	}
	survey, err := r.Survey(ctx)
	must(r.t, err)
	for _, uid := range survey.Occupied {
		must(r.t, porttest.Tell(ctx, r, domain.Scrub{UID: uid}))
	}
	for _, account := range r.config.Pool {
		if holders, _ := os.ReadFile(fmt.Sprint("/run/bobbin/", account.UID)); strings.HasPrefix(string(holders), `[{"StateDir":"`+r.config.StateDir+`"`) {
			r.t.Errorf("the claim on uid %d is left", account.UID)
		}
	}
}

func (r *rig) path(names ...string) string { return filepath.Join(r.dir, filepath.Join(names...)) }

func (r *rig) mkdir(name string, mode os.FileMode) string {
	r.t.Helper()
	must(r.t, os.MkdirAll(r.path(name), 0o755))
	must(r.t, os.Chmod(r.path(name), mode))
	return r.path(name)
}

func (r *rig) write(name, content string, mode os.FileMode) string {
	r.t.Helper()
	must(r.t, os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	must(r.t, os.WriteFile(r.path(name), []byte(content), mode))
	must(r.t, os.Chmod(r.path(name), mode))
	return r.path(name)
}

func (r *rig) claim(tenant domain.Tenant) error {
	return porttest.Tell(r.t.Context(), r, domain.Claim{Tenant: tenant})
}

func (r *rig) scrub(tenant domain.Tenant) error {
	return porttest.Tell(r.t.Context(), r, domain.Scrub{UID: tenant.UID})
}

// appOf gives each submitter an application of their own.
func appOf(tenant domain.Tenant) domain.AppID {
	return domain.AppID{Cluster: 1_700_000_000_000, Seq: int32(tenant.User[0])}
}

// request returns the launch of a new container.
func (r *rig) request(tenant domain.Tenant, links ...domain.Link) domain.Launch {
	id := domain.ContainerID{Attempt: domain.AttemptID{App: appOf(tenant), Seq: 1}, Seq: int64(len(r.launched) + 1)}
	at := domain.Placement{Container: id, Tenant: tenant}
	r.launched = append(r.launched, at)
	return domain.Launch{Placement: at, Links: links, LocalDirs: r.config.LocalDirs, LogDirs: r.config.LogDirs}
}

func bash(script string) *ports.LaunchContext {
	return &ports.LaunchContext{Argv: []string{"/bin/bash", "-ec", script}}
}

// start runs a script, and returns with the container still running after it.
func (r *rig) start(tenant domain.Tenant, script string) domain.Launch {
	r.t.Helper()
	launch := r.request(tenant)
	must(r.t, porttest.Launch(r.t.Context(), r, launch, bash(script+"\necho ready; exec sleep infinity")))
	await(r.t, "the script to be ready", func() bool {
		if problem := r.log(launch, "prelaunch.err"); problem != "" {
			r.t.Fatal(problem)
		}
		return strings.HasSuffix(r.log(launch, "prelaunch.out"), "ready")
	})
	return launch
}

func (r *rig) exit(launch domain.Launch) domain.Exit {
	r.t.Helper()
	exit, err := porttest.Ask(r.t.Context(), r, domain.Await{Placement: launch.Placement})
	if err == nil && exit.Leftovers {
		must(r.t, porttest.Tell(r.t.Context(), r, domain.SendSignal{Placement: launch.Placement, Signal: domain.SignalKill}))
		exit, err = porttest.Ask(r.t.Context(), r, domain.Await{Placement: launch.Placement, Leftovers: true})
	}
	must(r.t, err)
	exit.Used = domain.Consumption{} // which differs from run to run
	return exit
}

// output returns what a container prints. It must succeed.
func (r *rig) output(launch domain.Launch, secrets *ports.LaunchContext) string {
	r.t.Helper()
	must(r.t, porttest.Launch(r.t.Context(), r, launch, secrets))
	if exit := r.exit(launch); exit != (domain.Exit{}) {
		r.t.Fatalf("%+v, after the output:\n%s", exit, r.log(launch, "prelaunch.out"))
	}
	return r.log(launch, "prelaunch.out")
}

func (r *rig) run(tenant domain.Tenant, script string, links ...domain.Link) string {
	r.t.Helper()
	return r.output(r.request(tenant, links...), bash(script))
}

func (r *rig) log(launch domain.Launch, name string) string {
	return strings.TrimSpace(read(r.t, filepath.Join(logDir(launch), name)))
}

func logDir(launch domain.Launch) string {
	return filepath.Join(launch.LogDirs[0], launch.Container.App().String(), launch.Container.String())
}

func appDir(launch domain.Launch, disk int) string {
	return filepath.Join(launch.LocalDirs[disk], "usercache", launch.Tenant.User, "appcache", launch.Container.App().String())
}

func workDir(launch domain.Launch) string {
	return filepath.Join(appDir(launch, 0), launch.Container.String())
}

func fileSource(name string) domain.Source {
	return domain.Source{Scheme: "file", Path: name, Modified: domain.AnyTime, Type: domain.File}
}

// download returns the fetch of a local file or directory, onto the disk that the id picks.
func (r *rig) download(id domain.ResourceID, visibility domain.Visibility, tenant domain.Tenant, name string) domain.Fetch {
	entry := domain.CacheEntry{ID: id, Disk: r.config.LocalDirs[int(id)%len(r.config.LocalDirs)], Visibility: visibility, Name: filepath.Base(name)}
	if visibility != domain.Public {
		entry.Tenant, entry.App = tenant, appOf(tenant)
	}
	return domain.Fetch{Entry: entry, Source: fileSource(name)}
}

func (r *rig) tryFetch(fetch domain.Fetch) error {
	_, err := porttest.Fetch(r.t.Context(), r, fetch, nil)
	return err
}

func (r *rig) link(name string, fetch domain.Fetch) domain.Link {
	r.t.Helper()
	must(r.t, r.tryFetch(fetch))
	return domain.Link{Name: name, Target: fetch.Entry}
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	must(t, err)
	return string(content)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// ownership returns "uid:gid mode".
func ownership(t *testing.T, name string) string {
	t.Helper()
	var stat syscall.Stat_t
	must(t, syscall.Lstat(name, &stat))
	return fmt.Sprintf("%d:%d %o", stat.Uid, stat.Gid, stat.Mode&0o7777)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func lines(all ...string) string { return strings.Join(all, "\n") }
