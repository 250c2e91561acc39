package archive

import (
	"archive/zip"
	"bufio"
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"

	"bobbin/adapters/fetch/internal/codec"
)

const (
	methodShrink    = 1
	methodImplode   = 6
	methodDeflate64 = 9
	methodBzip2     = 12

	flagEncrypted = 0x1
)

// otherMethods names some that are not supported.
var otherMethods = map[uint16]string{2: "reduce", 3: "reduce", 4: "reduce", 5: "reduce", 14: "LZMA", 93: "zstd", 95: "xz", 98: "PPMd"}

func checkMethod(header *zip.FileHeader) error {
	switch method := header.Method; {
	case header.Flags&flagEncrypted != 0:
		return errors.New("it is encrypted with a password")
	case method == zip.Store, method == zip.Deflate, method == methodDeflate64, method == methodBzip2, method == methodShrink, method == methodImplode:
		return nil
	default:
		return fmt.Errorf("its compression method, %d (%s), is not supported; use deflate", method, cmp.Or(otherMethods[method], "unknown"))
	}
}

// inflater decompresses entries of zips in turn. Its deflate has twice the standard library's speed.
type inflater struct {
	buffered *bufio.Reader
	plain    io.ReadCloser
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
func (f *inflater) open(header *zip.FileHeader, compressed *bufio.Reader) io.Reader {
	switch header.Method {
	case zip.Store:
		return compressed
	case methodDeflate64:
		return codec.Deflate64(compressed)
	case methodShrink:
		return codec.Shrink(compressed, zipSize(header))
	case methodImplode:
		return codec.Implode(compressed, zipSize(header), header.Flags)
	case methodBzip2:
		return bzip2.NewReader(compressed)
	}
	if old, ok := f.plain.(flate.Resetter); !ok || old.Reset(compressed, nil) != nil {
		f.plain = flate.NewReader(compressed)
	}
	return f.plain
}

var inflaters = sync.Pool{New: func() any { return new(inflater) }}

// inflation is one entry's stream. It borrows an inflater only from its first read to its last, since many entries wait.
type inflation struct {
	header     *zip.FileHeader
	compressed io.Reader
	borrowed   *inflater
	plain      io.Reader
	err        error
}

func (i *inflation) Read(p []byte) (n int, _ error) {
	if i.err != nil {
		return 0, i.err
	}
	if i.borrowed == nil {
		i.borrowed = inflaters.Get().(*inflater)
		i.plain = i.borrowed.open(i.header, i.borrowed.buffer(i.compressed))
	}
	if n, i.err = i.plain.Read(p); i.err != nil {
		inflaters.Put(i.borrowed)
	}
	return n, i.err
}
