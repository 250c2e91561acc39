package tfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
)

const (
	// largestIndex bounds the blocks that are read whole, and longestKey is the format's own bound.
	largestIndex = 16 << 20
	longestKey   = 64 << 10
)

// Reader finds records by their keys.
type Reader struct {
	file      io.ReaderAt
	algorithm string
	blocks    []block
}

type block struct {
	region
	lastKey []byte
	records int64
}

// NewReader reads a file's indexes.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	named, err := readNamed(file, size)
	if err != nil {
		return nil, err
	}
	r := &Reader{file: file}
	regions, keys := named["data:BCFile.index"], named["data:TFile.index"]
	if regions == nil || keys == nil {
		return nil, errors.New("it lacks an index")
	}
	r.algorithm = string(regions.sized())
	keys.sized() // the first key
	for left := regions.number(); left > 0 && regions.err == nil && keys.err == nil; left-- {
		entry := newDecoder(bytes.NewReader(keys.sized()))
		r.blocks = append(r.blocks, block{region: regions.region(), lastKey: entry.sized(), records: entry.number()})
	}
	return r, cmp.Or(regions.err, keys.err)
}

func readNamed(file io.ReaderAt, size int64) (map[string]*decoder, error) {
	end := make([]byte, 8+len(version)+len(magic))
	if _, err := io.ReadFull(io.NewSectionReader(file, max(size-int64(len(end)), 0), int64(len(end))), end); err != nil {
		return nil, err
	}
	if !bytes.HasSuffix(end, magic) {
		return nil, errors.New("it does not end as a TFile does")
	}
	const mostNamed = 16
	named := map[string]*decoder{}
	list := newDecoder(io.NewSectionReader(file, int64(binary.BigEndian.Uint64(end)), largestIndex))
	for left := min(list.number(), mostNamed); left > 0 && list.err == nil; left-- {
		name, algorithm, where := string(list.sized()), string(list.sized()), list.region()
		content, err := where.open(file, algorithm)
		if err != nil {
			return nil, cmp.Or(list.err, err)
		}
		whole, err := io.ReadAll(io.LimitReader(content, largestIndex))
		if err != nil {
			return nil, err
		}
		named[name] = newDecoder(bytes.NewReader(whole))
	}
	return named, list.err
}

// Inflate returns what a stream holds under one of Hadoop's names for a compression.
func Inflate(stored io.Reader, algorithm string) (io.Reader, error) {
	switch algorithm {
	case "none":
		return stored, nil
	case "gz":
		return zlib.NewReader(stored)
	default:
		return nil, fmt.Errorf("it has the compression %.20q, and only none and gz can be read", algorithm)
	}
}

func (r region) open(file io.ReaderAt, algorithm string) (io.Reader, error) {
	return Inflate(io.NewSectionReader(file, r.offset, r.stored), algorithm)
}

// Find returns the value of a key's first record, or nil. It never reads through a large one of another key, since that ends its block.
func (r *Reader) Find(key []byte) (io.Reader, error) {
	for _, b := range r.blocks {
		candidates := b.records
		if !bytes.Equal(b.lastKey, key) {
			candidates--
		}
		if candidates <= 0 {
			continue
		}
		content, err := b.open(r.file, r.algorithm)
		if err != nil {
			return nil, err
		}
		if value, err := find(newDecoder(content), key, candidates); value != nil || err != nil {
			return value, err
		}
	}
	return nil, nil
}

func find(block *decoder, key []byte, records int64) (io.Reader, error) {
	for ; records > 0 && block.err == nil; records-- {
		found, value := bytes.Equal(block.sized(), key), &chunkReader{from: block, more: true}
		if found {
			return value, block.err
		}
		if _, err := io.Copy(io.Discard, value); err != nil {
			return nil, err
		}
	}
	return nil, block.err
}

// chunkReader undoes [chunks].
type chunkReader struct {
	from *decoder
	left int64
	more bool
}

func (c *chunkReader) Read(p []byte) (int, error) {
	for c.left <= 0 {
		if !c.more || c.from.err != nil {
			return 0, cmp.Or(c.from.err, io.EOF)
		}
		length := c.from.number()
		c.left, c.more = max(length, -length), length < 0
	}
	n, err := io.ReadFull(c.from.in, p[:min(int64(len(p)), c.left)])
	c.left -= int64(n)
	c.from.fail(err)
	return n, c.from.err
}

// decoder returns zeros after its first error.
type decoder struct {
	in  *bufio.Reader
	err error
}

func newDecoder(from io.Reader) *decoder { return &decoder{in: bufio.NewReader(from)} }

func (d *decoder) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	d.err = cmp.Or(d.err, err)
}

func (d *decoder) sized() []byte {
	length := d.number()
	if length < 0 || length > 2*longestKey {
		d.fail(fmt.Errorf("a key has %d bytes", length))
	}
	if d.err != nil {
		return nil
	}
	content := make([]byte, length)
	_, err := io.ReadFull(d.in, content)
	d.fail(err)
	return content
}

func (d *decoder) region() region {
	return region{offset: d.number(), stored: d.number(), raw: d.number()}
}
