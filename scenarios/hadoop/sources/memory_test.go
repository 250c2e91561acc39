//go:build stores

package sources_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"

	"bobbin/scenarios/internal/lab"
)

const hugeLog, mostMemory = 5 << 30, 100e6

// The peak is that of this whole process, which has the node's aggregator and the test.
func TestAHugeLogNeedsLittleMemory(t *testing.T) {
	for name, start := range map[string]func(testing.TB) lab.Bucket{
		"S3":     func(t testing.TB) lab.Bucket { return lab.StartObjectStore(t).NewBucket(t, "huge") },
		"Google": countingSession,
		"Azure":  lab.StartAzureBucket,
	} {
		t.Run(name, func(t *testing.T) {
			s, l := logStore{start(t)}, newLog(t, nil)
			check(t, os.Truncate(l.path, hugeLog))
			debug.FreeOSMemory()
			check(t, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)) // which resets the peak
			saved, err := s.save(t.Context(), l, 1)
			check(t, err)
			status, err := os.ReadFile("/proc/self/status")
			check(t, err)
			var peak float64
			_, figure, _ := strings.Cut(string(status), "VmHWM:")
			_, err = fmt.Sscan(figure, &peak)
			check(t, err)
			t.Logf("%d bytes, with a peak of %.1f MB resident", saved.Bytes, peak*1024/1e6)
			if saved.Bytes != hugeLog || peak*1024 > mostMemory {
				t.Errorf("want %d bytes within %.0f MB", hugeLog, mostMemory/1e6)
			}
		})
	}
}

// countingSession stands in for fake-gcs-server, which holds a whole upload in memory. It checks that the parts join up.
func countingSession(t testing.TB) lab.Bucket {
	var kept atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", "/?upload_id=1")
		if span := r.Header.Get("Content-Range"); span != "" {
			first := kept.Load()
			size, _ := io.Copy(io.Discard, r.Body)
			if !strings.HasPrefix(span, fmt.Sprintf("bytes %d-%d/", first, kept.Add(size)-1)) {
				t.Errorf("after %d bytes came %d with the range %q", first, size, span)
			}
			w.Header().Set("Range", fmt.Sprint("bytes=0-", kept.Load()-1))
			if strings.HasSuffix(span, "*") {
				w.WriteHeader(http.StatusPermanentRedirect)
			}
		}
		fmt.Fprint(w, "{}")
	}))
	t.Cleanup(func() {
		server.Close()
		if kept.Load() < hugeLog {
			t.Errorf("only %d bytes have come", kept.Load())
		}
	})
	return lab.Bucket{URL: "gs://huge", Settings: settings{"fs.gs.storage.root.url": server.URL, "fs.gs.auth.type": "UNAUTHENTICATED"}}
}
