// Package archive unpacks tar and zip archives into a tree.
package archive

import (
	"archive/tar"
	"archive/zip"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"

	"bobbin/adapters/fetch/internal/codec"
	"bobbin/adapters/fetch/internal/lzw"
	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/fetch/internal/tree"
)

var errEmpty = errors.New("the archive is empty")

// Unpacker reads an archive to its end, and writes its entries.
type Unpacker func(w *tree.Writer, in Input) error

// Input is an archive's bytes.
type Input struct {
	Content io.Reader
	// Size is negative if it is unknown.
	Size int64
	// From, unless nil, lets a zip be unpacked while it comes.
	From source.Reopen
}

// ByName returns the Unpacker that a file name's suffix calls for, or nil.
func ByName(name string) Unpacker {
	endsIn := func(suffix string) bool { return strings.HasSuffix(strings.ToLower(name), suffix) }
	switch {
	case endsIn(".zip"):
		return zipUnpacker{backslashes: true}.unpack
	case endsIn(".jar"):
		return zipUnpacker{}.unpack
	case endsIn(".tar"), endsIn(".tar.gz"), endsIn(".tgz"):
		return unpackTar
	default:
		return nil
	}
}

// diagnose says so if err means that the archive itself is at fault.
func diagnose(err error) error {
	_, badDeflate := errors.AsType[flate.CorruptInputError](err)
	_, badBzip2 := errors.AsType[bzip2.StructuralError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fmt.Errorf("the archive is truncated: %w", err)
	case badDeflate, badBzip2, errors.Is(err, lzw.ErrCorrupt), errors.Is(err, codec.ErrCorrupt),
		errors.Is(err, tar.ErrHeader), errors.Is(err, zip.ErrFormat), errors.Is(err, zip.ErrChecksum),
		errors.Is(err, gzip.ErrHeader), errors.Is(err, gzip.ErrChecksum):
		return fmt.Errorf("the archive is corrupt: %w", err)
	default:
		return err
	}
}
