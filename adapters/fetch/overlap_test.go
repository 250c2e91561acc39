package fetch_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"bobbin/adapters/fetch"
	"bobbin/adapters/fetch/fetchtest"
	"bobbin/domain"
)

func largeEntries() (members []member, want listing) {
	want = listing{}
	for number := range fetchtest.Entries {
		m := member{name: fmt.Sprint(number), content: string(fetchtest.Entry(number))}
		members, want[m.name] = append(members, m), m.content
	}
	return members, want
}

func TestArchivesAreUnpackedWhileTheyCome(t *testing.T) {
	members, _ := largeEntries()
	zipped, fetcher := fetchtest.Zip(t), fetch.New(fetch.Options{})
	for name, packed := range map[string][]byte{
		"a.zip": zipped, "a.jar": zipped, "script.zip": slices.Concat([]byte("#!/bin/sh\n"), zipped), "a.tar": tarOf(t, members...),
	} {
		t.Run(name, func(t *testing.T) {
			request := archiveRequest(t, name, packed)
			request.Digest = true
			if got := fetchtest.FetchOverlapped(t, fetcher, request); got.Content.Size != int64(len(packed)) {
				t.Errorf("the digest is of %d bytes, want %d", got.Content.Size, len(packed))
			}
			request.Digest, request.Source.Type = false, domain.Pattern
			fetchtest.FetchOverlapped(t, fetcher, request)
			request.Source.Type = domain.Archive
			forUpload(t, &request)
			fetchtest.FetchOverlapped(t, fetcher, request)
		})
	}
}

func sendRanges(w http.ResponseWriter, r *http.Request, content []byte) {
	w.Header().Set("ETag", `"same"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

func webZip(t *testing.T, handler http.HandlerFunc) fetch.Request {
	t.Helper()
	request := remoteRequest("http", serve(t, handler), "/a.zip")
	request.Source.Type = domain.Archive
	return request
}

func TestAZipIsUnpackedWhileItComesFromTheWeb(t *testing.T) {
	packed := fetchtest.Zip(t)
	fetchtest.FetchOverlapped(t, fetch.New(fetch.Options{}), webZip(t, func(w http.ResponseWriter, r *http.Request) { sendRanges(w, r, packed) }))
}

// withRanges serves a file, and leaves the requests for its ranges to a handler. The download waits halfway until that calls release.
func withRanges(t *testing.T, content []byte, ranges func(w http.ResponseWriter, r *http.Request, release func())) fetch.Request {
	t.Helper()
	released, release := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(release)
	sum := sha256.Sum256(content)
	request := webZip(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Range") != "" {
			ranges(w, r, release)
			return
		}
		w.Header().Set("Content-Digest", "sha-256=:"+base64.StdEncoding.EncodeToString(sum[:])+":")
		sendRanges(w, r, content)
	})
	hold := sync.OnceFunc(func() {
		if <-released.Done(); released.Err() != context.Canceled {
			t.Error("no range was asked for")
		}
	})
	request.Progress = func(done, total int64) {
		if done > total/2 {
			hold()
		}
	}
	return request
}

func TestAZipNeedsNoRanges(t *testing.T) {
	_, want := largeEntries()
	packed := fetchtest.Zip(t)
	for name, answer := range map[string]http.HandlerFunc{
		"refused":  http.NotFound,
		"ignored":  func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(packed) },
		"cut":      func(w http.ResponseWriter, r *http.Request) { sendRanges(w, r, packed[:len(packed)-1]) },
		"too late": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			request := withRanges(t, packed, func(w http.ResponseWriter, r *http.Request, release func()) {
				release()
				answer(w, r)
			})
			runWith(t.Context(), t, fetch.Options{Stall: time.Hour}, request).wantTree(t, want)
		})
	}
}

// Else the digest of one archive would come to stand for another's files.
func TestAnIndexThatTheDownloadDoesNotBringFailsIt(t *testing.T) {
	packed := fetchtest.Zip(t)
	renamed := slices.Clone(packed)
	const nameInIndex = 46
	renamed[bytes.LastIndex(renamed, []byte("PK\x01\x02"))+nameInIndex] = 'x'
	run(t, withRanges(t, packed, func(w http.ResponseWriter, r *http.Request, release func()) {
		if r.Header.Get("Range") != fmt.Sprintf("bytes=%d-", len(packed)-256<<10) {
			release() // the file's end has been read, since more is asked for
		}
		sendRanges(w, r, renamed)
	})).wantError(t, "changed while it was read")
}

func TestLargeZipsAreReadAsSmallOnesAre(t *testing.T) {
	_, want := largeEntries()
	packed := fetchtest.Zip(t)
	index := bytes.Index(packed, []byte("PK\x01\x02\x14"))
	for name, content := range map[string][]byte{
		"no index": packed[:index], "joined": slices.Concat(packed, zipOf(t, member{name: "other"})), "padded": slices.Concat(packed, make([]byte, 100_000)),
	} {
		t.Run(name, func(t *testing.T) { run(t, archiveRequest(t, "a.zip", content)).wantTree(t, want) })
	}
}

func TestADownloadsFailureIsNotBlamedOnTheZip(t *testing.T) {
	packed := fetchtest.Zip(t)
	request := withRanges(t, packed, func(w http.ResponseWriter, r *http.Request, release func()) {
		defer release()
		sendRanges(w, r, packed)
	})
	packed[1000] ^= 1 // after the server has summed it up
	got := run(t, request)
	if got.wantError(t, "the checksum is wrong", "Content-Digest"); strings.Contains(got.err.Error(), "corrupt") {
		t.Errorf("got %v", got.err)
	}
}
