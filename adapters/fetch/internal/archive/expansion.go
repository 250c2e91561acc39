package archive

import (
	"bufio"
	"fmt"
	"io"

	"bobbin/adapters/fetch/internal/tree"
)

// A tar has no index, so only inflating it shows that it passes the limit of bytes, and that takes minutes.
// Its expansion tells far sooner: software shrinks about fivefold, and a bomb a thousandfold.
const (
	maxExpansion = 100
	// freeShare is the fraction of the limit of bytes that may have any expansion.
	freeShare = 64
)

// expansion decompresses a stream, and fails once that has grown too much.
type expansion struct {
	packed   counter
	raw      *bufio.Reader
	inflated counter
	free     int64
	// outerKind is that of the file, if it is being decompressed.
	outerKind string
}

type decompressor func(raw *bufio.Reader) (io.Reader, error)

func expand(content io.Reader, limits tree.Limits, decompress decompressor) (e *expansion, err error) {
	e = &expansion{packed: counter{reader: content}, free: limits.Bytes / freeShare}
	e.raw = bufio.NewReaderSize(&e.packed, bufferSize)
	head, _ := e.raw.Peek(tarBlock) // the next read meets a failure again
	kind := kindOf(head)
	if e.inflated.reader, err = decompress(e.raw); e.inflated.reader != io.Reader(e.raw) {
		e.outerKind = kind
	}
	return e, err
}

func (e *expansion) Read(p []byte) (int, error) {
	if out := e.inflated.bytes; out > e.free && out/maxExpansion > e.packed.bytes {
		return 0, fmt.Errorf("%w: past %d bytes, a compressed tar may expand at most %d times", tree.ErrTooLarge, e.free, maxExpansion)
	}
	return e.inflated.Read(p)
}

type counter struct {
	reader io.Reader
	bytes  int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.reader.Read(p)
	c.bytes += int64(n)
	return n, err
}
