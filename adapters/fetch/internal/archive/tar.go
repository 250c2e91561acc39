package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"bobbin/adapters/fetch/internal/tree"
)

const (
	bufferSize = 64 << 10
	tarBlock   = 512

	// GNU tar's own types, which archive/tar does not name.
	typeDumpDir     = 'D'
	typeVolumeLabel = 'V'
)

// unpackTar goes by the content, not the suffix, to tell whether it is compressed.
func unpackTar(w *tree.Writer, in Input) error {
	scout := &scout{w: w, in: in}
	stream, err := expand(scout, w.Limits())
	if err != nil {
		return diagnose(err)
	}
	inflated := readAhead(stream)
	defer inflated.stop()
	if err := writeTarEntries(w, inflated, scout); err != nil {
		return diagnose(err)
	}
	// The checksum comes after the last entry, and a download is only verified at its end.
	_, err = io.Copy(io.Discard, io.MultiReader(inflated, stream.raw))
	return diagnose(err)
}

func writeTarEntries(w *tree.Writer, stream io.Reader, scout *scout) error {
	tail := &zeroCounter{reader: stream}
	archive := tar.NewReader(tail)
	for {
		tail.zeros = 0
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && tail.zeros < tarBlock:
			// archive/tar takes a cut between entries for the end, which is a block of zeros.
			return io.ErrUnexpectedEOF
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if err := scout.note(header); err != nil {
			return err
		}
		if err := writeTarEntry(w, header, archive); err != nil {
			return err
		}
	}
}

func writeTarEntry(w *tree.Writer, header *tar.Header, content io.Reader) error {
	entry := tree.Entry{Name: header.Name, Modified: header.ModTime}
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
		entry.Size, entry.Sparse = header.Size, isSparse(header)
		return w.File(entry, content)
	case tar.TypeDir, typeDumpDir:
		return w.Dir(entry)
	case tar.TypeSymlink:
		return w.Symlink(entry, header.Linkname)
	case tar.TypeLink:
		return w.Link(entry, header.Linkname)
	case tar.TypeXGlobalHeader, typeVolumeLabel:
		return nil
	case tar.TypeFifo, tar.TypeChar, tar.TypeBlock:
		return fmt.Errorf("%q: a resource cannot hold a FIFO or device", header.Name)
	default:
		return fmt.Errorf("%q: the tar entry type %q is not supported", header.Name, header.Typeflag)
	}
}

func isSparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return header.Typeflag == tar.TypeGNUSparse
}

// zeroCounter counts the bytes of the latest run of reads that held only zeros.
type zeroCounter struct {
	reader io.Reader
	zeros  int
}

func (z *zeroCounter) Read(p []byte) (int, error) {
	n, err := z.reader.Read(p)
	if len(bytes.TrimLeft(p[:n], "\x00")) == 0 {
		z.zeros += n
	} else {
		z.zeros = 0
	}
	return n, err
}
