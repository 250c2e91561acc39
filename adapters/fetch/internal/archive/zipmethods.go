package archive

import (
	"archive/zip"
	"bufio"
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"

	"bobbin/adapters/fetch/internal/deflate64"
)

const (
	methodDeflate64 = 9
	methodBzip2     = 12

	flagEncrypted = 0x1
)

// otherMethods names some that are not supported.
var otherMethods = map[uint16]string{1: "shrink", 6: "implode", 14: "LZMA", 93: "zstd", 95: "xz", 98: "PPMd"}

func checkMethod(header *zip.FileHeader) error {
	switch method := header.Method; {
	case header.Flags&flagEncrypted != 0:
		return errors.New("it is encrypted with a password")
	case method == zip.Store, method == zip.Deflate, method == methodDeflate64, method == methodBzip2:
		return nil
	default:
		return fmt.Errorf("its compression method, %d (%s), is not supported; use deflate", method, cmp.Or(otherMethods[method], "unknown"))
	}
}

// inflater decompresses one zip's entries in turn. Its deflate has twice the standard library's speed.
type inflater struct {
	buffered *bufio.Reader
	plain    io.ReadCloser
}

// serve has an index's entries opened by f.
func (f *inflater) serve(archive *zip.Reader) {
	for _, method := range []uint16{zip.Deflate, methodDeflate64, methodBzip2} {
		archive.RegisterDecompressor(method, func(compressed io.Reader) io.ReadCloser { return io.NopCloser(f.open(method, f.buffer(compressed))) })
	}
}

// buffer ends the use of the one before.
func (f *inflater) buffer(compressed io.Reader) *bufio.Reader {
	if f.buffered == nil {
		f.buffered = bufio.NewReaderSize(nil, bufferSize)
	}
	f.buffered.Reset(compressed)
	return f.buffered
}

// open ends the use of the entry before. The two kinds of deflate read no further than their own end.
func (f *inflater) open(method uint16, compressed *bufio.Reader) io.Reader {
	switch method {
	case zip.Store:
		return compressed
	case methodDeflate64:
		return deflate64.NewReader(compressed)
	case methodBzip2:
		return bzip2.NewReader(compressed)
	}
	if old, ok := f.plain.(flate.Resetter); !ok || old.Reset(compressed, nil) != nil {
		f.plain = flate.NewReader(compressed)
	}
	return f.plain
}
