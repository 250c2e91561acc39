package tree_test

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"bobbin/adapters/fetch/internal/tree"
)

func newWriter(t *testing.T, limits tree.Limits, progress func() error) *tree.Writer {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := tree.NewWriter(root, tree.Modes{Dir: 0o700, File: 0o500}, limits, progress)
	t.Cleanup(func() {
		if err := errors.Join(w.Close(), root.Close()); err != nil {
			t.Error(err)
		}
	})
	return w
}

func writeFile(w *tree.Writer, name string, size int) error {
	return w.File(tree.Entry{Name: name, Size: int64(size)}, strings.NewReader(strings.Repeat("x", size)))
}

func TestLimitsApplyToTheWholeTree(t *testing.T) {
	for want, limits := range map[string]tree.Limits{
		"10 bytes":  {Bytes: 10, Entries: 100},
		"3 entries": {Bytes: 100, Entries: 3},
	} {
		w := newWriter(t, limits, func() error { return nil })
		if err := errors.Join(writeFile(w, "implied/a", 6), writeFile(w, "b", 4)); err != nil {
			t.Fatalf("within the limit: %v", err)
		}
		if err := writeFile(w, "c", 1); !errors.Is(err, tree.ErrTooLarge) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want the limit of %s", err, want)
		}
	}
}

func TestProgressCanStopAFileMidway(t *testing.T) {
	const size = 4 << 20
	errStop := errors.New("stop")
	calls := 0
	w := newWriter(t, tree.Limits{Bytes: size, Entries: 1}, func() error {
		if calls++; calls > 2 {
			return errStop
		}
		return nil
	})
	if err := writeFile(w, "f", size); !errors.Is(err, errStop) || w.Bytes() == 0 || w.Bytes() == size {
		t.Errorf("got %v after %d bytes", err, w.Bytes())
	}
}

func TestEndlessContentStopsAtTheLimit(t *testing.T) {
	const unknown, limit = -1, 1 << 20
	w := newWriter(t, tree.Limits{Bytes: limit, Entries: 1}, func() error { return nil })
	if _, err := w.Spool(rand.Reader, unknown); !errors.Is(err, tree.ErrTooLarge) {
		t.Errorf("a spool gave %v", err)
	}
	if err := w.File(tree.Entry{Name: "f", Size: unknown}, rand.Reader); !errors.Is(err, tree.ErrTooLarge) || w.Bytes() != limit {
		t.Errorf("a file gave %v after %d bytes", err, w.Bytes())
	}
}

type readerFunc func() error

func (f readerFunc) Read([]byte) (int, error) { return 0, f() }

// The first file's content fails only after the second's has, so this ends only if they are read side by side.
func TestLargeFilesAreFilledSideBySideAndTheFirstFailureCounts(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	const size = 4 << 20
	w := newWriter(t, tree.Limits{Bytes: 2 * size, Entries: 2}, func() error { return nil })
	secondHasFailed := make(chan struct{})
	first := readerFunc(func() error { <-secondHasFailed; return io.ErrUnexpectedEOF })
	second := readerFunc(func() error { defer close(secondHasFailed); return io.ErrClosedPipe })
	if err := errors.Join(w.FileLater(tree.Entry{Name: "first", Size: size}, first), w.FileLater(tree.Entry{Name: "second", Size: size}, second)); err != nil {
		t.Fatal(err)
	}
	if err := w.Flush(); err == nil || err.Error() != `"first": unexpected EOF` {
		t.Errorf("got %v, want the first file's failure alone", err)
	}
}
