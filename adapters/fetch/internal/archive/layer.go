package archive

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zstd"

	"bobbin/adapters/fetch/internal/tree"
)

const (
	whiteoutPrefix = ".wh."
	opaqueMark     = ".wh..wh..opq"
	// mostWhiteoutBytes bounds the names that wait for the end of a layer.
	mostWhiteoutBytes = 64 << 20

	zstdMagic      = "\x28\xb5\x2f\xfd"
	mostZstdWindow = 128 << 20
)

// Layer is the [Unpacker] for one of an image's. It keeps modes, and writes removals as an overlay reads them.
func Layer(w *tree.Writer, in Input) error {
	var l layer
	if err := untar(w, in, Inflated, l.write); err != nil && !errors.Is(err, errEmpty) {
		return err
	}
	for _, name := range l.whiteouts { // only now, since they do not concern this layer's own files
		if err := w.Whiteout(name); err != nil {
			return err
		}
	}
	return nil
}

// Inflated returns a layer's tar, whether it is plain or compressed.
func Inflated(raw *bufio.Reader) (io.Reader, error) {
	switch {
	case begins(raw, zstdMagic):
		return zstd.NewReader(raw, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(mostZstdWindow))
	case begins(raw, gzipMagic):
		return decompressed(raw)
	default:
		return raw, nil
	}
}

type layer struct {
	whiteouts []string
	bytes     int
}

func (l *layer) write(w *tree.Writer, header *tar.Header, content io.Reader) error {
	dir, base := path.Split(header.Name)
	hidden, isWhiteout := strings.CutPrefix(base, whiteoutPrefix)
	switch {
	case base == opaqueMark:
		return w.Opaque(dir + ".")
	case !isWhiteout:
		isDir := header.Typeflag == tar.TypeDir || base == ""
		return writeTarEntryAs(w, header, tree.LayerMode(header.Mode, isDir), content)
	case hidden == "" || hidden == "." || hidden == "..":
		return fmt.Errorf("%.300q: it removes nothing that has a name", header.Name)
	}
	l.whiteouts, l.bytes = append(l.whiteouts, dir+hidden), l.bytes+len(header.Name)
	if l.bytes > mostWhiteoutBytes {
		return fmt.Errorf("%w: the names that a layer removes may have %d bytes", tree.ErrTooLarge, mostWhiteoutBytes)
	}
	return w.CheckRoom(int64(len(l.whiteouts)), 0)
}
