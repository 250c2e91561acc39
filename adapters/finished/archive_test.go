package finished

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"bobbin/adapters/internal/tokenfile"
	"bobbin/domain"
	"bobbin/ports"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type rig struct {
	*Archive
	t          *testing.T
	dir        string
	options    Options
	complaints []string
}

func newRig(t *testing.T, options Options) *rig {
	r := &rig{t: t, dir: t.TempDir(), options: options}
	r.restart()
	t.Cleanup(func() { r.Close() })
	return r
}

func (r *rig) restart() {
	r.Close()
	dir, err := os.OpenRoot(r.dir)
	must(r.t, err)
	r.t.Cleanup(func() { dir.Close() })
	r.Archive = Open(dir, r.options, func(problem string, _ error) { r.complaints = append(r.complaints, problem) })
}

var roomy = Options{Bytes: 1 << 20, Keep: time.Hour}

func idOf(app int32, number int64) domain.ContainerID {
	return domain.ContainerID{Attempt: domain.AttemptID{App: domain.AppID{Cluster: 1700000000000, Seq: app}, Seq: 1}, Seq: number}
}

func appOf(id domain.ContainerID) App { return App{ID: id.App(), User: "alice", Viewers: "bob"} }

func (r *rig) end(id domain.ContainerID, status domain.ExitStatus, ago time.Duration) {
	r.Add(appOf(id), &Draft{Record: Record{Summary: Summary{ID: id, User: "alice", Ended: time.Now().Add(-ago)}}, Outcome: &domain.Outcome{Status: status}})
}

func (r *rig) get(id domain.ContainerID) *Record {
	r.t.Helper()
	record, err := r.Container(r.t.Context(), id)
	must(r.t, err)
	return record
}

func (r *rig) wantList(q Query, want string) {
	r.t.Helper()
	listing, err := r.List(r.t.Context(), q)
	must(r.t, err)
	var got []string
	for _, s := range listing.Summaries {
		got = append(got, fmt.Sprint(s.ID.App().Seq, ".", s.ID.Seq, " ", s.Ending))
	}
	if text := fmt.Sprint(strings.Join(got, ", "), " of ", listing.Total); text != want {
		r.t.Errorf("%+v lists %s, want %s", q, text, want)
	}
}

func (r *rig) file(id domain.ContainerID) string {
	return filepath.Join(r.dir, dirName, id.App().String()+fileSuffix)
}

var epoch = time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)

const stderr = "Last 70 bytes of stderr:\nIOException: hunter22 is not the store's own\n\tat Main.main"

func failure() *Draft {
	return &Draft{
		Record: Record{
			Summary: Summary{ID: idOf(1, 2), User: "alice", Ended: epoch, Launched: true},
			Detail: Detail{
				UID: 7, MemoryMB: 64, VCores: 2, Master: true, Tag: 3, GPUs: []domain.GPUMinor{1}, Allocated: epoch, Began: epoch,
				Peak:  Peak{MemoryBytes: 1, Cores: 2, DiskBytes: 3, KernelBytes: 4, CPU: 5},
				Story: []Step{{Time: epoch, Event: "exit", State: "cleaning", Detail: "hunter22"}},
			},
		},
		Outcome: &domain.Outcome{Status: 3, Diagnostics: "It exited with 3.\n" + stderr, CommandFailed: true}, Stderr: stderr + "\n",
		Launch: &ports.LaunchContext{
			Argv: []string{"login", "--token", "abc", "it's"}, Env: map[string]string{"PASSWORD": "hunter22", "MODE": "fast"},
			Credentials: tokenfile.OfSecrets(map[string][]byte{"password": []byte("the store's own")}),
		},
		Requested: []domain.ResourceRequest{{Link: "a", Visibility: domain.Public, Source: domain.Source{Scheme: "hdfs", Authority: "nn", Path: "/a", Type: domain.File}}},
	}
}

func TestARecordOutlivesARestartWithoutItsSecrets(t *testing.T) {
	r, draft := newRig(t, roomy), failure()
	r.Add(appOf(draft.Summary.ID), draft)
	r.restart()
	want := draft.Record
	want.Summary.Ending, want.Summary.Status, want.Summary.Cause, want.Summary.LastWords = domain.Failed, 3, "It exited with 3.", "IOException: <masked> is not <masked>"
	d := &want.Detail
	d.Diagnostics, d.ErrorOutput, d.Quoted = "It exited with 3.", "Last 70 bytes of stderr:\n"+want.Summary.LastWords+"\n\tat Main.main", true
	d.Command, d.Environment = `login --token '<masked>' 'it'\''s'`, []string{"MODE=fast", "PASSWORD=<masked>"}
	d.Resources = []Resource{{Link: "a", Source: "hdfs://nn/a", Type: domain.File, Visibility: domain.Public}}
	d.Story = []Step{{Time: epoch, Event: "exit", State: "cleaning", Detail: "<masked>"}}
	if diff := cmp.Diff(&want, r.get(draft.Summary.ID)); diff != "" {
		t.Error(diff)
	}
	stored, err := os.ReadFile(r.file(draft.Summary.ID))
	if err != nil || strings.Contains(string(stored), "hunter22") || strings.Contains(string(stored), "abc") {
		t.Errorf("the file has %s: %v", stored, err)
	}
}

// The file is as the first release with this package wrote it, and must stay so.
func TestTheFirstFormatOpensWhole(t *testing.T) {
	r, draft := newRig(t, roomy), failure()
	r.Close()
	r.Archive = nil
	must(t, os.CopyFS(r.dir, os.DirFS("testdata/1")))
	r.restart()
	if diff := cmp.Diff(draft.Finish(), r.get(draft.Summary.ID)); diff != "" {
		t.Error(diff)
	}
	app, err := r.App(t.Context(), draft.Summary.ID.App())
	must(t, err)
	want := appOf(draft.Summary.ID)
	want.Finished, want.Logs = epoch, domain.LogReport{App: want.ID, Status: domain.LogsSucceeded, Message: "saved"}
	if refused := r.get(idOf(1, 3)).Summary; app.App != want || app.Ends[domain.Refused] != 2 || refused.Reason != domain.RefusedExpired || refused.Cause != "too late" {
		t.Errorf("the application is %+v, and the refusal %+v", app, refused)
	}
}

func TestARecordIsBounded(t *testing.T) {
	draft, long := failure(), strings.Repeat("\x00€", 1<<18)
	draft.Outcome.Diagnostics, draft.Stderr, draft.Launch.Argv = long, long+"the end", []string{long}
	draft.Requested = slices.Repeat(draft.Requested, 10_000)
	for i := range 100 {
		draft.Launch.Env[fmt.Sprint("V", i)] = long[:20_000]
		draft.Detail.Story = Abridge(append(draft.Detail.Story, Step{Detail: long[:1000]}))
	}
	r := newRig(t, Options{Bytes: 8 << 20})
	r.Add(appOf(draft.Summary.ID), draft)
	r.restart()
	d := r.get(draft.Summary.ID).Detail
	info, err := os.Stat(r.file(draft.Summary.ID))
	must(t, err)
	if info.Size() > 512<<10 || !strings.HasSuffix(d.ErrorOutput, "the end") || len(d.Resources)+d.MoreResources != 10_000 || len(d.Environment)+d.MoreVariables != 102 {
		t.Errorf("it takes %d bytes, with %d resources and %d variables", info.Size(), len(d.Resources), len(d.Environment))
	}
}

func TestAnEndFollowsOnFromWhatWasKnownBeforeARestart(t *testing.T) {
	r, running := newRig(t, roomy), failure()
	id := running.Summary.ID
	running.Outcome, running.Summary.Ended = nil, time.Time{}
	r.Add(appOf(id), running)
	r.wantList(Query{}, " of 0")
	r.restart()
	ended := Record{Summary: Summary{ID: id, Ended: time.Now()}, Detail: Detail{Peak: Peak{Cores: 9}, Story: []Step{{Time: time.Now(), Event: "later"}}}}
	r.Add(appOf(id), &Draft{Record: ended, Outcome: &domain.Outcome{Status: 5}})
	r.Add(appOf(id), &Draft{Record: Record{Summary: Summary{ID: id}}, Outcome: &domain.Outcome{Status: 6}}) // as the next start does
	got := r.get(id)
	if d := got.Detail; got.Summary.Status != 5 || len(d.Story) != 2 || d.Peak.Cores != 9 || d.Peak.CPU != 5 || d.Command == "" || len(d.Resources) != 1 {
		t.Errorf("the record is %+v", got)
	}
}

func TestListsAreFilteredAndARefusalHidesNoContainer(t *testing.T) {
	r := newRig(t, roomy)
	r.end(idOf(1, 1), 0, 4*time.Second)
	r.end(idOf(2, 1), 3, 3*time.Second)
	r.end(idOf(1, 2), domain.ExitOverMemory, 2*time.Second)
	for range 3 {
		r.Refuse(time.Now(), domain.RefusedStart{Container: idOf(1, 1), User: "alice", Refusal: domain.RefusalError{Reason: domain.RefusedDuplicate}})
	}
	for range 2 {
		r.wantList(Query{Most: 3}, "1.1 refused, 1.2 killed, 2.1 failed of 4")
		r.wantList(Query{Endings: []domain.Ending{domain.Failed, domain.Succeeded}}, "2.1 failed, 1.1 succeeded of 2")
		r.wantList(Query{App: idOf(2, 1).App()}, "2.1 failed of 1")
		r.wantList(Query{User: "alic"}, " of 0")
		app, err := r.App(t.Context(), idOf(1, 1).App())
		if err != nil || app.Ends[domain.Refused] != 3 || app.Viewers != "bob" || r.get(idOf(1, 1)).Summary.Ending != domain.Succeeded {
			t.Errorf("the application is %+v: %v", app, err)
		}
		r.restart()
	}
}

func TestRecordsExpireOnlyAfterTheirApplication(t *testing.T) {
	r := newRig(t, roomy)
	for app := range int32(3) {
		r.end(idOf(app, 1), 0, 2*time.Hour)
	}
	r.restart()
	r.wantList(Query{}, "2.1 succeeded, 1.1 succeeded, 0.1 succeeded of 3")
	r.Hold(idOf(1, 1).App(), idOf(2, 1).App())
	r.Release(App{ID: idOf(2, 1).App(), Finished: time.Now().Add(-59 * time.Minute)})
	r.wantList(Query{}, "2.1 succeeded, 1.1 succeeded of 2")
	r.restart()
	r.Hold()
	r.wantList(Query{}, "2.1 succeeded of 1")
	if files, _ := os.ReadDir(filepath.Join(r.dir, dirName)); len(files) != 1 {
		t.Errorf("the files are %v", files)
	}
}

func (r *rig) wantWithinBound() {
	r.t.Helper()
	r.restart()
	files, err := os.ReadDir(filepath.Join(r.dir, dirName))
	must(r.t, err)
	var bytes int64
	for _, file := range files {
		info, err := file.Info()
		must(r.t, err)
		bytes += fileWeight + info.Size()
	}
	if bytes > r.options.Bytes {
		r.t.Errorf("the files take %d bytes", bytes)
	}
}

func TestAFloodCostsItsOwnSuccessesFirst(t *testing.T) {
	r := newRig(t, roomy)
	r.end(idOf(1, 1), 0, time.Minute)
	r.end(idOf(2, 0), 3, time.Minute)
	for number := range int64(3000) {
		r.end(idOf(2, number+1), 0, 0)
	}
	r.wantWithinBound()
	if r.get(idOf(1, 1)) == nil || r.get(idOf(2, 0)) == nil || r.get(idOf(2, 3000)) == nil || r.get(idOf(2, 1)) != nil {
		t.Error("it has not kept just the neighbour, the failure and the latest")
	}
}

func TestTheOldestApplicationsMakeRoom(t *testing.T) {
	r := newRig(t, roomy)
	for app := range int32(400) {
		r.end(idOf(app, 1), 3, time.Duration(400-app)*time.Second)
	}
	r.wantWithinBound()
	if r.get(idOf(0, 1)) != nil || r.get(idOf(250, 1)) == nil || r.get(idOf(399, 1)) == nil {
		t.Error("it has not kept just the latest")
	}
}

func TestRecordsWaitForADiskThatTakesNone(t *testing.T) {
	r := newRig(t, roomy)
	r.wantList(Query{}, " of 0")
	must(t, os.WriteFile(filepath.Join(r.dir, dirName), nil, 0o600))
	for number := range int64(2) {
		r.end(idOf(1, number), 3, 0)
		_, err := ask(t.Context(), r.Archive, func(l *library) bool { l.flush(); return true })
		must(t, err)
	}
	r.wantList(Query{}, "1.1 failed, 1.0 failed of 2")
	must(t, os.Remove(filepath.Join(r.dir, dirName)))
	r.restart()
	r.wantList(Query{}, "1.1 failed, 1.0 failed of 2")
	if len(r.complaints) != 1 {
		t.Errorf("it has complained of %q", r.complaints)
	}
}

func FuzzADamagedFile(f *testing.F) {
	whole, err := os.ReadFile("testdata/1/" + dirName + "/" + idOf(1, 1).App().String() + fileSuffix)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(whole[:len(whole)/2])
	f.Add(append([]byte("\x00\x00\n{}\n"), whole...))
	f.Fuzz(func(t *testing.T, content []byte) {
		r, id := newRig(t, Options{Bytes: 64 << 20}), idOf(1, 9)
		r.wantList(Query{}, " of 0")
		must(t, os.Mkdir(filepath.Join(r.dir, dirName), 0o700))
		must(t, os.WriteFile(r.file(id), content, 0o600))
		r.restart()
		r.end(id, 3, 0)
		r.restart()
		if _, err := r.List(t.Context(), Query{}); err != nil || r.get(id) == nil || r.get(id).Summary.Status != 3 {
			t.Errorf("the next record is %+v: %v", r.get(id), err)
		}
	})
}
