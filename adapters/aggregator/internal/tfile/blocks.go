package tfile

import (
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/zlib"
)

var (
	magic   = []byte{0xd1, 0x11, 0xd3, 0x68, 0x91, 0xb5, 0xd7, 0xb6, 0x39, 0xdf, 0x41, 0x40, 0x92, 0xba, 0xe1, 0x50}
	version = []byte{0, 1, 0, 0}
)

// region is where a block lies in the file.
type region struct{ offset, stored, raw int64 }

func (r region) append(b []byte) []byte {
	return appendNumber(appendNumber(appendNumber(b, r.offset), r.stored), r.raw)
}

// counter remembers its writer's first error, and writes nothing after it.
type counter struct {
	to    io.Writer
	count int64
	err   error
}

func (c *counter) Write(p []byte) (n int, _ error) {
	if c.err == nil {
		n, c.err = c.to.Write(p)
		c.count += int64(n)
	}
	return n, c.err
}

// blockFile writes the envelope, which Hadoop calls BCFile: data blocks, named blocks, and an index of each.
// Its writes return no error; the file's first is in out.
type blockFile struct {
	out      counter
	deflater *zlib.Writer // nil without compression
	current  region
	data     []region
	named    []byte // the entries of their index
	names    int64
}

func (f *blockFile) algorithm() string {
	if f.deflater != nil {
		return "gz" // which is zlib
	}
	return "none"
}

func (f *blockFile) put(p []byte) { _, _ = f.out.Write(p) }

func (f *blockFile) begin() {
	f.current = region{offset: f.out.count}
	if f.deflater != nil {
		f.deflater.Reset(&f.out)
	}
}

func (f *blockFile) write(p []byte) {
	f.current.raw += int64(len(p))
	if f.deflater != nil {
		_, _ = f.deflater.Write(p)
	} else {
		f.put(p)
	}
}

func (f *blockFile) end() region {
	if f.deflater != nil {
		_ = f.deflater.Close()
	}
	f.current.stored = f.out.count - f.current.offset
	return f.current
}

func (f *blockFile) addNamed(name string, content []byte) {
	f.begin()
	f.write(content)
	f.named = f.end().append(appendSized(appendSized(f.named, "data:"+name), f.algorithm()))
	f.names++
}

func (f *blockFile) finish() {
	index := appendNumber(appendSized(nil, f.algorithm()), int64(len(f.data)))
	for _, block := range f.data {
		index = block.append(index)
	}
	f.addNamed("BCFile.index", index)
	trailer := append(appendNumber(nil, f.names), f.named...)
	trailer = binary.BigEndian.AppendUint64(trailer, uint64(f.out.count))
	f.put(append(append(trailer, version...), magic...))
}
