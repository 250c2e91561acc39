package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"bobbin/adapters/control"
	"bobbin/adapters/finished"
	"bobbin/domain"
	"bobbin/ports"
)

const (
	running = "container_1700000000000_0001_01_000001"
	exited  = "container_1700000000000_0001_01_000002"
	foreign = "container_1700000000000_0002_01_000001"
	stdout  = "/ws/v1/node/containers/" + running + "/logs/stdout"
)

// rig is a node with one application of alice's, whose two containers have the same logs.
type rig struct {
	*Server
	*control.Reporter
	t        *testing.T
	dir, url string
	options  Options
	sources  Sources
	// secure is nil for plain HTTP.
	secure *tls.Config
	state  *os.Root
	past   *finished.Archive
	stop   func()

	mutex  sync.Mutex
	report control.Report
	broken error
	// hung, unless nil, holds up each report until it is closed.
	hung chan struct{}
}

func start(t *testing.T, adjust ...func(*Options, *Sources)) *rig {
	t.Helper()
	return startOver(t, nil, adjust...)
}

func startOver(t *testing.T, secure *tls.Config, adjust ...func(*Options, *Sources)) *rig {
	t.Helper()
	state, err := os.OpenRoot(t.TempDir())
	must(t, err)
	r := &rig{t: t, dir: t.TempDir(), report: smallNode(), secure: secure, state: state}
	r.write("stdout", "0123456789")
	r.options = Options{Authentication: Authentication{CookieValidity: time.Hour}, Access: Access{Anonymous: "dr.who"}}
	r.sources = Sources{Facts: Facts{ID: "worker:8041", Build: "1.2.3"}, Node: r, Reports: r, Host: r, Logs: r, Groups: r, Log: slog.New(slog.DiscardHandler)}
	for _, f := range adjust {
		f(&r.options, &r.sources)
	}
	r.listen()
	t.Cleanup(func() {
		r.stop()
		must(t, state.Close())
	})
	return r
}

// listen starts the node with what it has stored, at the address that it had.
func (r *rig) listen() {
	r.t.Helper()
	sources := r.sources
	if sources.CookieSecret == nil {
		var err error
		sources.CookieSecret, err = OwnCookieSecret(r.state)
		must(r.t, err)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.past = finished.Open(r.state, finished.Options{Bytes: 8 << 20, Keep: time.Hour}, func(problem string, cause error) { r.t.Error(problem, cause) })
	r.Server, r.Reporter = New(r.options, sources), control.NewReporter("", r, &control.Journal{Archive: r.past})
	_, address, _ := strings.Cut(cmp.Or(r.url, "//127.0.0.1:0"), "//")
	listener, err := net.Listen("tcp", address)
	must(r.t, err)
	if r.url = "http://" + listener.Addr().String(); r.secure != nil {
		r.url = "https://" + listener.Addr().String()
	}
	served := make(chan error)
	go func() { served <- r.Serve(listener, r.secure) }()
	r.stop = sync.OnceFunc(func() {
		r.Close()
		must(r.t, <-served)
		r.past.Close()
	})
}

// remember has the node remember a container that has ended. Its application is also for viewer to read.
func (r *rig) remember(id domain.ContainerID, user string, status domain.ExitStatus, cause string) {
	draft := &finished.Draft{Outcome: &domain.Outcome{Status: status, Diagnostics: cause, CommandFailed: status > 0}}
	draft.Summary = finished.Summary{ID: id, User: user, Ended: now.Add(time.Duration(id.Seq-9999) * time.Second), Launched: status >= 0}
	draft.Detail = finished.Detail{MemoryMB: 512, VCores: 1, Peak: finished.Peak{MemoryBytes: 300 << 20}}
	draft.Launch = &ports.LaunchContext{Commands: []string{"run-for", user}, Env: map[string]string{"DB_PASSWORD": "hunter2hunter2", "WHO": user}}
	if status > 0 {
		draft.Stderr = "Error: " + user + " has no such table"
	}
	r.past.Add(finished.App{ID: id.App(), User: user, Viewers: "viewer"}, draft)
}

func restricted(o *Options, _ *Sources) { o.Access.Restricted, o.Access.Admins = true, "root wheel" }

func (r *rig) write(name, content string) {
	must(r.t, os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o600))
}

func (r *rig) appendTo(name, text string) {
	file, err := os.OpenFile(filepath.Join(r.dir, name), os.O_APPEND|os.O_WRONLY, 0)
	must(r.t, err)
	_, err = file.WriteString(text)
	must(r.t, errors.Join(err, file.Close()))
}

func idOf(container string) (id domain.ContainerID) {
	if err := id.UnmarshalText([]byte(container)); err != nil {
		panic(err)
	}
	return id
}

var alice = domain.Tenant{User: "alice", UID: 1900000000}

func (r *rig) Application(_ context.Context, id domain.AppID) (ports.Application, error) {
	if id != idOf(running).App() {
		return ports.Application{}, &domain.RefusalError{Reason: domain.RefusedUnknown}
	}
	return ports.Application{AppView: domain.AppView{ID: id, Tenant: alice, Viewers: "carol,dave team, others"}}, nil
}

func (r *rig) Status(_ context.Context, _ domain.AppID, id domain.ContainerID) (domain.ContainerStatus, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if slices.ContainsFunc(r.report.Inventory.Containers, func(c domain.ContainerInfo) bool { return c.ID == id && !c.Complete }) {
		return domain.ContainerStatus{Phase: domain.PhaseRunning}, nil
	}
	return domain.ContainerStatus{Phase: domain.PhaseComplete}, nil
}

// Report has the story of whichever subject is asked about.
func (r *rig) Report(ctx context.Context, subject domain.Subject) (control.Report, error) {
	r.mutex.Lock()
	report, broken, hung, reporter := r.report, r.broken, r.hung, r.Reporter
	report.Inventory.Containers = slices.Clone(report.Inventory.Containers)
	r.mutex.Unlock()
	if hung != nil {
		<-hung
	}
	recalled, err := reporter.Report(ctx, subject)
	report.Record, report.App = recalled.Record, recalled.App
	report.Story = slices.DeleteFunc(slices.Clone(report.Story), func(c control.Change) bool { return c.Subject != subject })
	return report, cmp.Or(broken, err)
}

func (r *rig) Inspect(context.Context) (domain.Inventory, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	inventory := r.report.Inventory
	inventory.Containers = slices.Clone(inventory.Containers)
	return inventory, nil
}

// change is safe while the server answers.
func (r *rig) change(edit func(*control.Report)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	edit(&r.report)
}

var now = time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)

func in[S domain.State](state S) domain.Standing[S] { return domain.Standing[S]{State: state} }

func smallNode() control.Report {
	return control.Report{Time: now, Vitals: control.Vitals{Started: now.Add(-time.Hour), Contact: now}, Inventory: domain.Inventory{
		Node: in(domain.NodeJoined), Capacity: domain.Capacity{MemoryMB: 8192, VCores: 8},
		Apps: []domain.AppInfo{{Standing: in(domain.AppActive), ID: idOf(running).App(), Tenant: alice}},
		Containers: []domain.ContainerInfo{
			{Standing: in(domain.ContainerRunning), ID: idOf(running), Tenant: alice, Capacity: domain.Capacity{MemoryMB: 1536, VCores: 2}},
			{Standing: in(domain.ContainerDone), ID: idOf(exited), Tenant: alice, Complete: true, Outcome: &domain.Outcome{Status: 3, Diagnostics: "end of stderr"}},
		},
	}}
}

func (*rig) Memory() (physical, virtual int64) { return 3000, 5000 }
func (*rig) Cores() float64                    { return 1.5 }

func (r *rig) Groups(_ context.Context, user string) ([]string, error) {
	if user == "unlucky" {
		return nil, errors.New("the directory is down")
	}
	return map[string][]string{"erin": {"team"}, "frank": {"wheel"}, "bob": {"carol", "root"}}[user], nil
}

func (r *rig) ListLogs(_ context.Context, scope ports.LogScope) ([]ports.ContainerLogs, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if c := r.report.Container(scope.Container); c != nil && c.State < domain.ContainerLaunching {
		return nil, nil
	}
	logs := ports.ContainerLogs{Container: cmp.Or(scope.Container, idOf(running))}
	err := filepath.Walk(r.dir, func(name string, info os.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			logs.Files = append(logs.Files, ports.LogFile{Container: scope.Container, Name: name[len(r.dir)+1:], Size: info.Size(), Modified: now})
		}
		return err
	})
	return []ports.ContainerLogs{logs}, err
}

func (r *rig) OpenLog(_ context.Context, _ ports.LogScope, file ports.LogFile) (*os.File, error) {
	return os.Open(filepath.Join(r.dir, file.Name))
}

func (r *rig) RemoveLog(context.Context, ports.LogScope, ports.LogFile) (bool, error) {
	r.t.Error("the web server removes a log")
	return false, nil
}

type reply struct {
	t      *testing.T
	path   string
	status int
	header http.Header
	body   string
}

// get takes headers as "Name: value", and follows no redirect.
func (r *rig) get(path string, headers ...string) reply {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodGet, r.url+path, nil)
	must(r.t, err)
	request.Close = true
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := new(http.Transport).RoundTrip(request)
	must(r.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(r.t, err)
	return reply{t: r.t, path: path, status: response.StatusCode, header: response.Header, body: string(body)}
}

func (got reply) want(status int, phrases ...string) reply {
	got.t.Helper()
	if got.status != status {
		got.t.Errorf("%s: the status is %d, want %d: %s", got.path, got.status, status, got.body)
	}
	for _, phrase := range phrases {
		if !strings.Contains(got.body, phrase) {
			got.t.Errorf("%s: want %q in:\n%s", got.path, phrase, got.body)
		}
	}
	return got
}

func (got reply) lacks(phrases ...string) {
	got.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(got.body, phrase) {
			got.t.Errorf("%s: %q is in:\n%s", got.path, phrase, got.body)
		}
	}
}

func (got reply) wantHeader(name, value string) reply {
	got.t.Helper()
	if got.header.Get(name) != value {
		got.t.Errorf("%s: %s is %q, want %q", got.path, name, got.header.Get(name), value)
	}
	return got
}

func (got reply) cookie() string {
	pair, _, _ := strings.Cut(got.header.Get("Set-Cookie"), ";")
	return "Cookie: " + pair
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fail makes each report fail so, until it is called with nil.
func (r *rig) fail(err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.broken = err
}

// hang keeps each report from answering, until its result is called.
func (r *rig) hang() (resume func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.hung = make(chan struct{})
	resume = sync.OnceFunc(func() { close(r.hung) })
	r.t.Cleanup(resume)
	return resume
}
