package aggregator_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/benbjohnson/clock"
	"github.com/google/go-cmp/cmp"

	"bobbin/adapters/aggregator"
	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/porttest"
)

func TestTheContract(t *testing.T) {
	porttest.Aggregator(t, func(t *testing.T) porttest.Archive {
		f := newFixture(t)
		return porttest.Archive{
			Aggregator: aggregator.New(f, f.options, nil),
			Write:      func(id domain.ContainerID) { f.write(id, "stdout") },
			Remove:     func(id domain.AppID) { must(t, os.RemoveAll(filepath.Join(f.local, id.String()))) },
			Local: func(id domain.AppID) (ids []domain.ContainerID) {
				all, _ := f.ListLogs(t.Context(), ports.LogScope{App: id})
				for _, logs := range all {
					if len(logs.Files) > 0 {
						ids = append(ids, logs.Container)
					}
				}
				return ids
			},
			Saved: func(app domain.AppID) (ids []domain.ContainerID) {
				for _, name := range f.saved(app) {
					var id domain.ContainerID
					must(t, id.UnmarshalText([]byte(filepath.Dir(name))))
					ids = append(ids, id)
				}
				return ids
			},
		}
	})
}

var (
	app      = domain.AppID{Cluster: 1_700_000_000_000, Seq: 10_042}
	one, two = domain.ContainerID{Attempt: domain.AttemptID{App: app, Seq: 1}, Seq: 1}, domain.ContainerID{Attempt: domain.AttemptID{App: app, Seq: 1}, Seq: 2}
)

func lastUpload(rules domain.LogRules) domain.AggregateLogs {
	return domain.AggregateLogs{
		App: app, Tenant: domain.Tenant{User: "alice"}, Spec: &domain.AppSpec{Logs: rules}, Stamp: time.UnixMilli(1_700_000_000_123), Everything: true,
	}
}

func (f *fixture) upload(request domain.AggregateLogs) domain.SavedLogs {
	f.t.Helper()
	saved, err := aggregator.New(f, f.options, nil).AggregateLogs(f.t.Context(), request, nil)
	must(f.t, err)
	return saved
}

func (f *fixture) wantSaved(want ...string) {
	f.t.Helper()
	if diff := cmp.Diff(want, f.saved(app)); diff != "" {
		f.t.Errorf("saved (-want +got):\n%s", diff)
	}
}

func TestThePathIsHadoopsAndADraftLeftBehindIsReplaced(t *testing.T) {
	f := newFixture(t)
	f.write(one, "stdout")
	want := filepath.Join(f.options.Root, "alice/bucket-logs-tfile/0042", app.String(), "worker_8041")
	must(t, os.MkdirAll(filepath.Dir(want), 0o750))
	must(t, os.WriteFile(want+".tmp", []byte("half"), 0o600))
	if saved := f.upload(lastUpload(domain.LogRules{})); saved.Path != want || len(f.uploads(app)) != 1 {
		t.Errorf("saved in %s, and there are %v; want only %s", saved.Path, f.uploads(app), want)
	}
}

func TestPatternsMatchAnyPartOfAName(t *testing.T) {
	f := newFixture(t)
	f.write(one, "stdout", "stderr", "secret.stdout", "gc.log")
	f.upload(lastUpload(domain.LogRules{Finished: domain.NameFilter{Include: "std", Exclude: "^secret"}}))
	f.wantSaved(one.String()+"/stderr", one.String()+"/stdout")
}

func TestAPatternThatOnlyJavaReadsIsNamed(t *testing.T) {
	f := newFixture(t)
	f.write(one, "stdout")
	_, err := aggregator.New(f, f.options, nil).AggregateLogs(t.Context(), lastUpload(domain.LogRules{Finished: domain.NameFilter{Exclude: "(?!std)"}}), nil)
	if hopeless := domain.Hopeless.Marks(err); !hopeless || !strings.Contains(err.Error(), "(?!std)") || f.uploads(app) != nil {
		t.Errorf("got %v and the files %v", err, f.uploads(app))
	}
}

func TestRollingTakesOnlyRolledFilesOfRunningContainersAndBoundsItsOwn(t *testing.T) {
	f, now := newFixture(t), clock.NewMock()
	f.options.SetClock(now)
	f.options.MaxFiles = 2
	roll := lastUpload(domain.LogRules{Finished: domain.NameFilter{Exclude: "gc"}, Rolled: domain.NameFilter{Include: `app\.log`, Exclude: `\.log$`}})
	roll.Stamp, roll.Everything, roll.Ended, roll.Running = time.Time{}, false, []domain.ContainerID{one}, []domain.ContainerID{two}
	f.write(one, "stdout", "gc")
	f.write(two, "stdout", "app.log", "app.log.1")
	first := f.upload(roll)
	f.wantSaved(one.String()+"/stdout", two.String()+"/app.log.1")
	must(t, os.Chtimes(first.Path, time.Time{}, time.Unix(1, 0)))
	for _, name := range []string{"app.log.2", "app.log.3"} {
		f.write(two, name)
		f.upload(roll)
	}
	f.wantSaved(two.String()+"/app.log.2", two.String()+"/app.log.3")
}

func TestALogThatCannotBeReadIsReportedAndSpoilsNoOther(t *testing.T) {
	for want, spoil := range map[string]func(string) error{
		"no such file": os.Remove,
		"zeros":        func(path string) error { return os.Truncate(path, 3) },
	} {
		f := newFixture(t)
		f.write(one, "a", "b")
		f.beforeOpen = func(path string) {
			if path == f.path(one, "a") {
				must(t, spoil(path))
			}
		}
		if saved := f.upload(lastUpload(domain.LogRules{})); saved.Files != 1 || !saved.Passing || !strings.Contains(saved.Missed, want) || !strings.Contains(saved.Missed, `"a"`) {
			t.Errorf("got %+v, want one file and %q", saved, want)
		}
		f.wantSaved(one.String() + "/b")
	}
}

// faulty is a set of logs whose listing lacks some.
type faulty struct {
	ports.Logs
	err error
}

func (f faulty) ListLogs(ctx context.Context, scope ports.LogScope) ([]ports.ContainerLogs, error) {
	listed, _ := f.Logs.ListLogs(ctx, scope)
	return listed, f.err
}

func TestWhatAListingLacksIsReportedAndWorthAnotherTryUnlessItIsHopeless(t *testing.T) {
	for cause, passing := range map[error]bool{errors.New("a bad disk"): true, domain.Hopeless.Mark(errors.New("a stray file")): false} {
		f := newFixture(t)
		f.write(one, "a")
		saved, err := aggregator.New(faulty{f, cause}, f.options, nil).AggregateLogs(t.Context(), lastUpload(domain.LogRules{}), nil)
		if err != nil || saved.Files != 1 || saved.Missed != cause.Error() || saved.Passing != passing {
			t.Errorf("with %v, got %+v and %v", cause, saved, err)
		}
	}
}

// hanging is a set of logs in which one is a pipe that nobody writes to.
type hanging struct {
	ports.Logs
	name string
	pipe *os.File
}

func (h hanging) OpenLog(ctx context.Context, scope ports.LogScope, file ports.LogFile) (*os.File, error) {
	if file.Name == h.name {
		return h.pipe, nil
	}
	return h.Logs.OpenLog(ctx, scope, file)
}

func TestAReadThatHangsCostsOnlyItsDisksLogs(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.write(one, "a", "b")
	f.write(two, "c")
	f.options.Stall = 5 * time.Second
	pipe, writer, err := os.Pipe()
	must(t, err)
	defer writer.Close()
	saved, err := aggregator.New(hanging{f, "a", pipe}, f.options, nil).AggregateLogs(t.Context(), lastUpload(domain.LogRules{}), nil)
	if err != nil || !saved.Passing || !strings.Contains(saved.Missed, "has not answered") {
		t.Errorf("got %+v and %v", saved, err)
	}
	f.wantSaved(two.String() + "/c")
}

func TestAReceiptCoversWhatTheLastUploadHasSaved(t *testing.T) {
	f := newFixture(t)
	f.write(one, "a", "b")
	isSaved := ports.CoveredBy(f.upload(lastUpload(domain.LogRules{Finished: domain.NameFilter{Exclude: "b"}})).Receipt)
	listed, err := f.ListLogs(t.Context(), ports.LogScope{App: app})
	must(t, err)
	if files := listed[0].Files; !isSaved(files[0]) || isSaved(files[1]) {
		t.Errorf("of %v, the receipt should cover only the first", files)
	}
}
