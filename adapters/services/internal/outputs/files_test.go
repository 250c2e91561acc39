package outputs

import (
	"context"
	"errors"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"bobbin/ports"
)

type anyFile struct{ ports.AppFiles }

func (anyFile) OpenAppFile(context.Context, ports.AppFile) (*os.File, error) {
	return os.Open(os.DevNull)
}

func isClosed(file *File) bool {
	_, err := file.Stat()
	return errors.Is(err, os.ErrClosed)
}

func TestFilesAreSharedWithinABoundAndThenClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		files := NewFiles(anyFile{}, 1)
		open := func(path string) *File {
			file, err := files.Open(t.Context(), ports.AppFile{Path: path})
			if err != nil {
				t.Fatal(err)
			}
			return file
		}
		first, beyond := open("a"), open("b")
		first.Release()
		beyond.Release()
		if open("a") != first || !isClosed(beyond) {
			t.Error("the first file is not shared, or the one beyond the bound is still open")
		}
		<-time.After(2 * keepOpenFor) // of the test's own time
		if isClosed(first) {
			t.Error("a file was closed under a request")
		}
		if first.Release(); !isClosed(first) {
			t.Error("a file stays open after its time")
		}
	})
}
