// Package tfile writes Hadoop's TFile: records of a key and a value of any length, unsorted, in indexed blocks.
package tfile

import (
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"
)

// blockSize is where a block is ended after its current record. A reader skips to a key by inflating at most that block.
const blockSize = 256 << 10

// Writer streams one file. Its memory does not grow with the values.
type Writer struct {
	file blockFile

	records, inBlock  int64
	firstKey, lastKey []byte
	index             []byte // each finished block's last key, and how many records it has
}

// NewWriter begins a file.
func NewWriter(out io.Writer, compress bool) *Writer {
	w := &Writer{file: blockFile{out: counter{to: out}}}
	if compress {
		w.file.deflater = zlib.NewWriter(nil)
	}
	w.file.put(magic)
	return w
}

// Append adds a record, whose value is what fill writes. After an error the file is of no use.
func (w *Writer) Append(key []byte, fill func(io.Writer) error) error {
	if w.inBlock == 0 {
		w.file.begin()
	}
	w.lastKey = slices.Clone(key)
	if w.records == 0 {
		w.firstKey = w.lastKey
	}
	w.file.write(appendSized(nil, key))
	if err := fill(chunks{&w.file}); err != nil {
		return err
	}
	w.file.write(appendNumber(nil, 0)) // the last chunk, which is empty
	w.records, w.inBlock = w.records+1, w.inBlock+1
	if w.file.current.raw >= blockSize {
		w.endBlock()
	}
	return w.file.out.err
}

// chunks writes a value in pieces. A negative length says that more follow.
type chunks struct{ file *blockFile }

func (c chunks) Write(p []byte) (int, error) {
	if len(p) > 0 {
		c.file.write(appendNumber(nil, -int64(len(p))))
		c.file.write(p)
	}
	if err := c.file.out.err; err != nil {
		return 0, err
	}
	return len(p), nil
}

func (w *Writer) endBlock() {
	if w.inBlock == 0 {
		return
	}
	w.file.data = append(w.file.data, w.file.end())
	w.index = appendSized(w.index, appendNumber(appendSized(nil, w.lastKey), w.inBlock))
	w.inBlock = 0
}

// Finish writes the indexes of a file that has a record, and returns its size.
func (w *Writer) Finish() (int64, error) {
	const unsorted = "" // the name of the comparator
	w.endBlock()
	w.file.addNamed("TFile.meta", appendSized(appendNumber(slices.Clone(version), w.records), unsorted))
	w.file.addNamed("TFile.index", append(appendSized(nil, appendSized(nil, w.firstKey)), w.index...))
	w.file.finish()
	return w.file.out.count, w.file.out.err
}
