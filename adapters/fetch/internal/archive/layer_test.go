package archive

import (
	"archive/tar"
	"bytes"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"bobbin/adapters/fetch/internal/tree"
)

// unpackLayer requires that nothing is written beside the layer.
func unpackLayer(t *testing.T, packed []byte, limits tree.Limits) (written int64, _ error) {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	w := tree.NewWriter(root, tree.Modes{Dir: 0o700, File: 0o500}, limits, func() error { return nil })
	defer w.Close()
	if err := w.Descend("layer"); err != nil {
		t.Fatal(err)
	}
	failure := Layer(w, Input{Content: bytes.NewReader(packed), Size: int64(len(packed))})
	if entries, err := os.ReadDir(root.Name()); err != nil || len(entries) != 1 {
		t.Errorf("beside the layer there is %v, %v", entries, err)
	}
	return w.Bytes(), failure
}

func TestALayerThatIsABombIsRefusedEarly(t *testing.T) {
	const pieces = freeShare * freePieces / 2
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	start, zeros := header(t, tar.Header{Name: "zeros", Size: pieces * piece}), make([]byte, piece)
	var removals []byte
	for i := range 20 {
		removals = append(removals, header(t, tar.Header{Name: ".wh." + strconv.Itoa(i)})...)
	}
	for name, c := range map[string]struct {
		packed []byte
		phrase string
	}{
		"gzip":          {append(member(t, start), bytes.Repeat(member(t, zeros), pieces)...), "expand at most 100 times"},
		"zstd":          {append(encoder.EncodeAll(start, nil), bytes.Repeat(encoder.EncodeAll(zeros, nil), pieces)...), "expand at most 100 times"},
		"a huge window": {[]byte(zstdMagic + "\x00\xa0\x01\x00\x00"), "window"},
		"removals":      {removals, "the limit is 10 entries"},
	} {
		written, err := unpackLayer(t, c.packed, tree.Limits{Entries: 10, Bytes: smallLimits.Bytes})
		if err == nil || !strings.Contains(err.Error(), c.phrase) || written > 2*freePieces*piece {
			t.Errorf("%s: got %v after %d bytes, want %q", name, err, written, c.phrase)
		}
	}
}

// FuzzLayer wants no panic, and nothing written beside the layer.
func FuzzLayer(f *testing.F) {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for _, header := range []tar.Header{{Name: "d/" + opaqueMark}, {Name: "d/.wh.a"}, {Name: "l", Typeflag: tar.TypeSymlink, Linkname: ".."}, {Name: "l/.wh.b"}} {
		_ = w.WriteHeader(&header)
	}
	f.Add(packed.Bytes())
	f.Add([]byte(zstdMagic))
	f.Fuzz(func(t *testing.T, packed []byte) {
		_, _ = unpackLayer(t, packed, tree.Limits{Bytes: 1 << 20, Entries: 100})
	})
}
