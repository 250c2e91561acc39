// Package fetchtest holds every kind of source to the same test: an archive is unpacked while it comes.
package fetchtest

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"bobbin/adapters/fetch"
	"bobbin/domain"
)

const (
	// Entries are in [Zip] under the names "0", "1" and so on.
	Entries   = 5
	entrySize = 2 << 20
	// padding makes an index that one read of the file's end does not bring.
	padding  = 60_000
	patience = time.Minute
)

// Entry returns the content of one.
func Entry(number int) []byte {
	content := make([]byte, entrySize)
	_, _ = rand.NewChaCha8([32]byte{byte(number)}).Read(content) //nolint:gosec // one of a few
	return content
}

// Zip is large enough to have its index read first.
func Zip(t testing.TB) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	w.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, flate.NoCompression) })
	for number := range Entries {
		content, err := w.CreateHeader(&zip.FileHeader{Name: fmt.Sprint(number), Method: zip.Deflate, Comment: string(make([]byte, padding))})
		check(t, err)
		_, err = content.Write(Entry(number))
		check(t, err)
	}
	check(t, w.Close())
	return packed.Bytes()
}

// FetchOverlapped fetches an archive of the [Entries]. It holds the second half of the download back until the first entry is whole.
func FetchOverlapped(t testing.TB, fetcher *fetch.Fetcher, request fetch.Request) domain.Download {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	check(t, err)
	defer func() { check(t, root.Close()) }()
	has := func(number int) bool {
		got, err := root.ReadFile(filepath.Join(request.Source.Name(), fmt.Sprint(number)))
		return err == nil && bytes.Equal(got, Entry(number))
	}
	overlapped := sync.OnceValue(func() bool {
		for deadline := time.Now().Add(patience); !has(0) && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
		return has(0)
	})
	var wasHeld bool
	request.Progress = func(done, total int64) { wasHeld = done > total/2 && overlapped() }
	download, err := fetcher.Fetch(t.Context(), root, request)
	check(t, err)
	if !wasHeld {
		t.Error("nothing was unpacked while the archive came")
	}
	for number := range Entries {
		if !has(number) {
			t.Errorf("entry %d is not what was packed", number)
		}
	}
	return download
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
