package sources_test

import (
	"bytes"
	"context"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"bobbin/adapters/aggregator"
	"bobbin/adapters/fetch"
	"bobbin/domain"
	"bobbin/ports"
	"bobbin/scenarios/internal/lab"
)

// twoParts is a size that no store gets in one request.
const twoParts = 9 << 20

// oneLog is the only log of an application of its own.
type oneLog struct {
	container domain.ContainerID
	path      string
}

var apps atomic.Int32

func newLog(t *testing.T, content []byte) oneLog {
	app := domain.AppID{Cluster: 1, Seq: apps.Add(1)}
	l := oneLog{container: domain.ContainerID{Attempt: domain.AttemptID{App: app, Seq: 1}, Seq: 1}, path: filepath.Join(t.TempDir(), "stdout")}
	check(t, os.WriteFile(l.path, content, 0o600))
	return l
}

func (l oneLog) ListLogs(context.Context, ports.LogScope) ([]ports.ContainerLogs, error) {
	info, err := os.Stat(l.path)
	if err != nil {
		return nil, err
	}
	return []ports.ContainerLogs{{Container: l.container, Files: []ports.LogFile{{Container: l.container, Name: "stdout", Size: info.Size()}}}}, nil
}

func (l oneLog) OpenLog(context.Context, ports.LogScope, ports.LogFile) (*os.File, error) {
	return os.Open(l.path)
}

func (oneLog) RemoveLog(context.Context, ports.LogScope, ports.LogFile) (bool, error) {
	return false, nil
}

// logStore is a bucket with a root of logs, whose name needs escaping.
type logStore struct{ lab.Bucket }

func (s logStore) root() string { return s.URL + "/all logs+雪" }

func (s logStore) aggregator(l oneLog) *aggregator.Aggregator {
	options := aggregator.Options{FileSystems: s.Settings, Root: s.root(), Suffix: "logs", Layout: aggregator.Buckets, Node: "n:1", Format: aggregator.Indexed}
	return aggregator.New(l, options, nil)
}

// save makes an attempt at the upload that has a stamp.
func (s logStore) save(ctx context.Context, l oneLog, stamp int64) (domain.SavedLogs, error) {
	return s.aggregator(l).AggregateLogs(ctx, domain.AggregateLogs{
		App: l.container.App(), Tenant: domain.Tenant{User: "alice"}, Spec: &domain.AppSpec{}, Stamp: time.Unix(stamp, 0), Everything: true,
	}, nil)
}

func (s logStore) mustSave(t *testing.T, l oneLog, stamp int64) (location string) {
	t.Helper()
	saved, err := s.save(t.Context(), l, stamp)
	check(t, err)
	return saved.Path
}

// wantSaved compares what a reader finds of a log, in any order.
func (s logStore) wantSaved(t *testing.T, l oneLog, want ...[]byte) {
	t.Helper()
	copies := map[string]int{}
	for _, content := range want {
		copies[string(content)]++
	}
	check(t, s.aggregator(l).ReadSaved(t.Context(), ports.SavedScope{User: "alice", Container: l.container}, func(string) error { return nil },
		func(_ ports.SavedLog, content io.Reader) error {
			text, err := io.ReadAll(content)
			copies[string(text)]--
			return err
		}))
	for content, missing := range copies {
		if missing != 0 {
			t.Errorf("the store has %+d copies too many of a log of %d bytes", -missing, len(content))
		}
	}
}

// behind puts a proxy before the store. Its handler passes a request on by calling store.
func (s logStore) behind(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, store http.Handler)) logStore {
	store := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: s.Address})
			r.Out.Host = r.In.Host
		},
		ErrorLog: log.New(io.Discard, "", 0), Transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true}, FlushInterval: -1,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, store) }))
	t.Cleanup(server.Close)
	return logStore{s.Through(server.Listener.Addr().String())}
}

func refuse(w http.ResponseWriter, r *http.Request, status int) {
	_, _ = io.Copy(io.Discard, r.Body)
	http.Error(w, "you sent "+wrongSecret, status)
}

// isLastPart holds for the second part of a log of [twoParts].
func isLastPart(r *http.Request) bool { return r.ContentLength > 1<<20 && r.ContentLength < 2<<20 }

// testUploads holds any kind of store to the same rules.
func (s logStore) testUploads(t *testing.T) {
	t.Run("a repetition doubles no log, and loses none", s.testRepetition)
	t.Run("throttling is waited out", s.testThrottling)
	t.Run("a refusal leaves nothing, and is tried again", s.testRefusal)
	t.Run("jobs download only what is open", s.testDownloads)
}

func (s logStore) testRepetition(t *testing.T) {
	for _, content := range [][]byte{hello, noise(6, twoParts)} {
		l := newLog(t, content)
		if first, again := s.mustSave(t, l, 1), s.mustSave(t, l, 1); first != again || !strings.HasPrefix(first, s.root()+"/alice/") {
			t.Errorf("the upload went to %s, and then to %s", first, again)
		}
		s.wantSaved(t, l, content)

		shorter := content[:len(content)-1]
		check(t, os.WriteFile(l.path, shorter, 0o600))
		s.mustSave(t, l, 1)
		s.mustSave(t, l, 1)
		s.wantSaved(t, l, content, shorter)

		check(t, os.WriteFile(l.path, content, 0o600))
		s.mustSave(t, l, 2) // the application has come back to life
		s.wantSaved(t, l, content, shorter, content)
	}
}

func (s logStore) testThrottling(t *testing.T) {
	var requests atomic.Int32
	throttling := s.behind(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if count := requests.Add(1); count%2 == 1 {
			refuse(w, r, []int{http.StatusServiceUnavailable, http.StatusTooManyRequests}[count/2%2])
		} else {
			store.ServeHTTP(w, r)
		}
	})
	content := noise(7, twoParts)
	l := newLog(t, content)
	throttling.mustSave(t, l, 1)
	s.wantSaved(t, l, content)
}

func (s logStore) testRefusal(t *testing.T) {
	content := noise(8, twoParts)
	l := newLog(t, content)
	for status, phrase := range map[int]string{http.StatusInsufficientStorage: "507 Insufficient Storage", http.StatusForbidden: "permission denied"} {
		_, err := s.behind(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
			if isLastPart(r) {
				refuse(w, r, status)
			} else {
				store.ServeHTTP(w, r)
			}
		}).save(t.Context(), l, 1)
		outcome{err: err}.wantError(t, phrase)
		if domain.Hopeless.Marks(err) {
			t.Errorf("%v would not be tried again", err)
		}
		s.wantSaved(t, l)
	}
	s.mustSave(t, l, 1)
	s.wantSaved(t, l, content)
}

func (s logStore) download(t *testing.T, location string, modified int64, access settings) outcome {
	t.Helper()
	scheme, rest, _ := strings.Cut(location, "://")
	authority, name, _ := strings.Cut(rest, "/")
	source := domain.Source{Scheme: scheme, Authority: authority, Path: "/" + name, Type: domain.File, Modified: modified}
	maps.Copy(access, s.Settings)
	root, err := os.OpenRoot(t.TempDir())
	check(t, err)
	defer root.Close()
	download, err := fetch.New(fetch.Options{Settings: access}).Fetch(t.Context(), root, fetch.Request{Source: source, Visibility: domain.Private, User: "bob"})
	return outcome{download, filepath.Join(root.Name(), source.Name()), err}
}

func (s logStore) testDownloads(t *testing.T) {
	const openPaths, closedPaths = "bobbin.localizer.open-paths", "bobbin.localizer.closed-paths"
	content := noise(9, 1<<20)
	file := s.mustSave(t, newLog(t, content), 1)
	dir, open := strings.TrimSuffix(file, "/n_1"), settings{openPaths: s.URL}

	got := s.download(t, file, domain.AnyTime, open)
	check(t, got.err)
	whole, err := os.ReadFile(got.path)
	if err != nil || !bytes.Contains(whole, content) {
		t.Errorf("the download lacks the log: %v", err)
	}
	s.download(t, strings.TrimSuffix(dir, "/"+path.Base(dir)), 1, open).wantFile(t, path.Base(dir)+"/n_1", whole)
	s.download(t, file, 1, open).wantError(t, "the source has changed")
	s.download(t, file+"0", 1, open).wantError(t, "does not exist")

	var broken atomic.Bool
	s.behind(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		answer := httptest.NewRecorder()
		store.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		if answer.Body.Len() > len(content) && !broken.Swap(true) {
			answer.Body.Truncate(30_000)
		}
		_, _ = answer.Body.WriteTo(w)
	}).download(t, file, domain.AnyTime, settings{openPaths: s.URL}).wantFile(t, ".", whole)
	if !broken.Load() {
		t.Error("no download broke")
	}

	s.download(t, file, domain.AnyTime, settings{}).wantError(t, "has not opened it to jobs")
	for _, location := range []string{file, dir, s.root(), s.URL + "/x/../" + strings.TrimPrefix(file, s.URL)} {
		s.download(t, location, domain.AnyTime, settings{openPaths: s.URL, closedPaths: s.root()}).wantError(t, "no job may download aggregated logs")
	}
}

// testDrafts is for S3 alone, which bills the parts of an unfinished upload for ever.
func (s store) testDrafts(t *testing.T) {
	const name = "drafts"
	logs, l := logStore{s.NewBucket(t, name)}, newLog(t, noise(10, twoParts))
	failing := func(aborts bool) logStore {
		return logs.behind(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
			if isLastPart(r) || r.Method == http.MethodDelete && !aborts {
				refuse(w, r, http.StatusInsufficientStorage)
			} else {
				store.ServeHTTP(w, r)
			}
		})
	}
	wantDrafts := func(when string, want int) {
		found := 0
		for draft := range s.Admin.ListIncompleteUploads(t.Context(), name, "", true) {
			check(t, draft.Err)
			found++
		}
		if found != want {
			t.Errorf("%s the store has %d unfinished uploads, want %d", when, found, want)
		}
	}
	_, _ = failing(true).save(t.Context(), l, 1)
	wantDrafts("after a failure", 0)
	_, _ = failing(false).save(t.Context(), l, 1)
	wantDrafts("after a crash", 1)

	var answerLost atomic.Bool
	logs.behind(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.Method == http.MethodPost && r.URL.Query().Has("uploadId") {
			answerLost.Store(true)
			store.ServeHTTP(httptest.NewRecorder(), r)
			refuse(w, r, http.StatusBadRequest)
		} else {
			store.ServeHTTP(w, r)
		}
	}).mustSave(t, l, 1)
	wantDrafts("after the repetition", 0)
	if !answerLost.Load() {
		t.Error("no answer was lost")
	}
}
