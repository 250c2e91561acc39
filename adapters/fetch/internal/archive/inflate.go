package archive

import (
	"bufio"
	"io"

	"github.com/klauspost/compress/flate"
)

// inflater decompresses one zip's entries in turn, at twice the standard library's speed.
type inflater struct {
	compressed *bufio.Reader
	plain      io.ReadCloser
}

// open ends the use of the entry before.
func (f *inflater) open(compressed io.Reader) io.ReadCloser {
	if f.compressed == nil {
		f.compressed = bufio.NewReaderSize(nil, bufferSize)
	}
	f.compressed.Reset(compressed)
	if old, ok := f.plain.(flate.Resetter); !ok || old.Reset(f.compressed, nil) != nil {
		f.plain = flate.NewReader(f.compressed)
	}
	return io.NopCloser(f.plain)
}
