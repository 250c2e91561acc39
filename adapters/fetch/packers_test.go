package fetch_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"strings"
	"testing"
	"time"
)

// member is an archive entry: a file, unless its name ends in a slash or it has a link.
type member struct{ name, content, symlink, hardlink string }

var packedAt = time.Date(2021, 3, 4, 5, 6, 8, 0, time.UTC)

// packers make the same archive in each format, by the name that it should have.
var packers = map[string]func(testing.TB, ...member) []byte{
	"a.tar": tarOf,
	"a.tgz": func(t testing.TB, members ...member) []byte { t.Helper(); return gzipOf(t, tarOf(t, members...)) },
	"a.zip": zipOf,
}

func tarOf(t testing.TB, members ...member) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for _, m := range members {
		header := &tar.Header{Name: m.name, Size: int64(len(m.content)), Linkname: m.symlink + m.hardlink, ModTime: packedAt}
		switch {
		case m.symlink != "":
			header.Typeflag = tar.TypeSymlink
		case m.hardlink != "":
			header.Typeflag = tar.TypeLink
		}
		check(t, w.WriteHeader(header))
		_, err := io.WriteString(w, m.content)
		check(t, err)
	}
	check(t, w.Close())
	return packed.Bytes()
}

func gzipOf(t testing.TB, content []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(content)
	check(t, err)
	check(t, w.Close())
	return packed.Bytes()
}

func zipOf(t testing.TB, members ...member) []byte {
	t.Helper()
	return zipBy(t, func(w *zip.Writer) {
		for _, m := range members {
			header := &zip.FileHeader{Name: m.name, Modified: packedAt}
			switch {
			case m.symlink != "":
				header.SetMode(fs.ModeSymlink)
			case strings.HasSuffix(m.name, "/"):
				header.SetMode(fs.ModeDir)
			default:
				header.SetMode(0)
			}
			content, err := w.CreateHeader(header)
			check(t, err)
			_, err = io.WriteString(content, m.content+m.symlink)
			check(t, err)
		}
	})
}

func zipBy(t testing.TB, fill func(*zip.Writer)) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	fill(w)
	check(t, w.Close())
	return packed.Bytes()
}

// zipOfHeaders makes a zip of entries with no data, whatever their headers claim.
func zipOfHeaders(t testing.TB, headers ...*zip.FileHeader) []byte {
	t.Helper()
	return zipBy(t, func(w *zip.Writer) {
		for _, header := range headers {
			_, err := w.CreateRaw(header)
			check(t, err)
		}
	})
}
