package fetch_test

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"bobbin/adapters/fetch"
	"bobbin/domain"
)

// serve returns the address of a web server.
func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func remoteRequest(scheme, authority, path string) fetch.Request {
	source := domain.Source{Scheme: scheme, Authority: authority, Path: path, Type: domain.File}
	return fetch.Request{Source: source, Visibility: domain.Private, User: "alice"}
}

// breakOff sends the start of a body, and drops the connection.
func breakOff(w http.ResponseWriter, start string) {
	_, _ = io.WriteString(w, start)
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

func TestWebFile(t *testing.T) {
	const name = "/a b%20+#?;雪"
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/target", http.StatusFound)
			return
		}
		http.ServeContent(w, r, "", packedAt, strings.NewReader(r.URL.Path))
	})
	run(t, remoteRequest("http", address, "/moved")).wantTree(t, listing{".": "/target"})

	request := remoteRequest("http", address, name)
	forUpload(t, &request)
	for _, request.Source.Modified = range []int64{0, packedAt.UnixMilli(), domain.AnyTime} {
		got := run(t, request)
		got.wantTree(t, listing{".": name})
		if got.origin != (domain.Origin{}) {
			t.Errorf("got %+v for a file that has no owner or permissions", got.origin)
		}
	}
	request.Source.Modified = 1
	run(t, request).wantError(t, "the source has changed")
	request.Source.Modified, request.Visibility = 0, domain.Public
	run(t, request).wantError(t, "not public", "http: URL")
}

func TestWebArchivesOfUnknownLengthAreNotDecoded(t *testing.T) {
	f := member{name: "f", content: "payload"}
	for name, packed := range map[string][]byte{"a.tgz": gzipOf(t, tarOf(t, f)), "a.zip": zipOf(t, f), "a.jar": zipOf(t, f)} {
		request := remoteRequest("http", serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			_ = http.NewResponseController(w).Flush()
			_, _ = w.Write(packed)
		}), "/"+name)
		run(t, request).wantTree(t, listing{".": string(packed)})
		request.Source.Type = domain.Pattern
		want := listing{"f": "payload"}
		if name == "a.jar" {
			want[name] = string(packed)
		}
		run(t, request).wantTree(t, want)
	}
}

func TestWebChecksums(t *testing.T) {
	md5Sum, sha256Sum := md5.Sum([]byte("right")), sha256.Sum256([]byte("right"))
	for name, value := range map[string]string{
		"Content-MD5":    base64.StdEncoding.EncodeToString(md5Sum[:]),
		"Content-Digest": "unknown=:AAAA:, sha-256=:" + base64.StdEncoding.EncodeToString(sha256Sum[:]) + ":",
	} {
		address := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set(name, value)
			_, _ = io.WriteString(w, r.URL.Path[1:])
		})
		run(t, remoteRequest("http", address, "/right")).wantTree(t, listing{".": "right"})
		run(t, remoteRequest("http", address, "/wrong")).wantError(t, "the checksum is wrong", name)
	}
}

func TestBadWebServers(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"404 Not Found":       http.NotFound,
		"206 Partial Content": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusPartialContent) },
		"more than 10 times":  func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/f?SECRET", http.StatusFound) },
		"broke after 3 bytes": func(w http.ResponseWriter, _ *http.Request) { breakOff(w, "abc") },
		"broke after 2 bytes": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "5")
			breakOff(w, "ab")
		},
		"neither a length nor chunks": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Transfer-Encoding", "identity")
			breakOff(w, "")
		},
		"too large": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", strconv.Itoa(1<<40)) },
	} {
		got := run(t, remoteRequest("http", serve(t, handler), "/f"))
		if got.wantError(t, want); strings.Contains(got.err.Error(), "SECRET") {
			t.Errorf("the error %q shows a query", got.err)
		}
	}
}

func TestABrokenWebDownloadResumesOnlyTheSameVersion(t *testing.T) {
	for secondTag, wantErr := range map[string]bool{`"first"`: false, `"second"`: true} {
		var requests atomic.Int32
		got := run(t, remoteRequest("http", serve(t, func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1) == 1 {
				w.Header().Set("ETag", `"first"`)
				w.Header().Set("Accept-Ranges", "bytes")
				breakOff(w, "abc")
			}
			w.Header().Set("ETag", secondTag)
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader("abcdef"))
		}), "/f"))
		if wantErr {
			got.wantError(t, "changed while it was read")
		} else {
			got.wantTree(t, listing{".": "abcdef"})
		}
	}
}

func TestHTTPS(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/downgraded" {
			http.Redirect(w, r, "http://"+r.Host+"/f", http.StatusFound)
		}
	}))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "trusted.pem")
	check(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	trusting := fetch.Options{Settings: map[string]string{fetch.CertificatesKey: file}}

	request := remoteRequest("https", server.Listener.Addr().String(), "/f")
	run(t, request).wantError(t, "unknown authority")
	runWith(t.Context(), t, trusting, request).wantTree(t, listing{".": ""})
	request.Source.Path = "/downgraded"
	runWith(t.Context(), t, trusting, request).wantError(t, "not secure")
}

func TestLargeWebFileIsStreamed(t *testing.T) {
	const pieces = 1024
	piece := make([]byte, 64<<10)
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for range pieces {
			_, _ = w.Write(piece)
		}
	})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := run(t, remoteRequest("http", address, "/large"))
	runtime.ReadMemStats(&after)
	check(t, got.err)
	if allocated, size := after.TotalAlloc-before.TotalAlloc, uint64(pieces*len(piece)); uint64(got.size) != size || allocated > size/16 {
		t.Errorf("fetched %d bytes and allocated %d", got.size, allocated)
	}
}
