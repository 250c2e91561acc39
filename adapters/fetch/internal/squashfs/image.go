// Package squashfs unpacks a layer of runC's store, so that the kernel never parses one.
package squashfs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	magic         = 0x73717368
	metadataBytes = 8 << 10
	mostBlock     = 1 << 20
	// mostKept bounds the blocks of metadata in memory.
	mostKept = 256

	gzipMethod, zstdMethod = 1, 6
)

var (
	errCorrupt = errors.New("the squashfs is corrupt")
	methods    = map[uint16]string{2: "lzma", 3: "lzo", 4: "xz", 5: "lz4"}
)

type superblock struct {
	Magic, Inodes, Modified, BlockSize, Fragments uint32
	Method, BlockLog, Flags, IDs, Major, Minor    uint16

	Root, Used, IDTable, XattrTable, InodeTable, DirectoryTable, FragmentTable, ExportTable uint64
}

// image reads the blocks of one file system.
type image struct {
	superblock
	file    io.ReaderAt
	inflate func(packed io.Reader) (io.Reader, error)
	kept    map[uint64]metadata
	// fragment is the last block of files' ends that has been read.
	fragment struct {
		index   uint32
		content []byte
	}
}

// metadata is one block of a table.
type metadata struct {
	content []byte
	next    uint64
}

func open(file io.ReaderAt) (*image, error) {
	im := &image{file: file, kept: map[uint64]metadata{}}
	if im.fixed(0, &im.superblock) != nil || im.Magic != magic || im.Major != 4 {
		return nil, errors.New("the file is no squashfs of version 4")
	}
	if im.BlockSize < 4<<10 || im.BlockSize > mostBlock {
		return nil, errCorrupt
	}
	switch im.Method {
	case gzipMethod:
		im.inflate = func(packed io.Reader) (io.Reader, error) { return zlib.NewReader(packed) }
		return im, nil
	case zstdMethod:
		decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8*mostBlock))
		im.inflate = func(packed io.Reader) (io.Reader, error) { return decoder, decoder.Reset(packed) }
		return im, err
	default:
		return nil, fmt.Errorf("the squashfs is compressed by the method %d (%s), and only gzip and zstd are supported", im.Method, methods[im.Method])
	}
}

// fixed reads what is stored as it is.
func (im *image) fixed(at uint64, into any) error {
	return read(io.NewSectionReader(im.file, int64(min(at, 1<<62)), mostBlock), into)
}

func read(from io.Reader, into any) error {
	if binary.Read(from, binary.LittleEndian, into) != nil {
		return errCorrupt
	}
	return nil
}

func (im *image) block(at uint64, size uint32, plain bool, most uint32) ([]byte, error) {
	if size > most {
		return nil, errCorrupt
	}
	stored := make([]byte, size)
	if err := im.fixed(at, stored); err != nil || plain {
		return stored, err
	}
	inflated, err := im.inflate(bytes.NewReader(stored))
	content := bytes.NewBuffer(make([]byte, 0, most+bytes.MinRead))
	if err == nil {
		_, err = content.ReadFrom(io.LimitReader(inflated, int64(most)+1))
	}
	if err != nil || content.Len() > int(most) {
		return nil, errCorrupt
	}
	return content.Bytes(), nil
}

// data reads a block of files' content, whose size has a flag in it.
func (im *image) data(at uint64, size uint32) ([]byte, error) {
	const plain = 1 << 24
	return im.block(at, size&^plain, size&plain != 0, im.BlockSize)
}

func storedBytes(size uint32) uint64 { return uint64(size & (1<<24 - 1)) }

func (im *image) metadataAt(at uint64) (metadata, error) {
	const plain = 1 << 15
	if block, kept := im.kept[at]; kept {
		return block, nil
	}
	var header uint16
	if err := im.fixed(at, &header); err != nil {
		return metadata{}, err
	}
	content, err := im.block(at+2, uint32(header&^plain), header&plain != 0, metadataBytes)
	if err != nil || len(content) == 0 {
		return metadata{}, errCorrupt
	}
	if len(im.kept) == mostKept {
		clear(im.kept)
	}
	im.kept[at] = metadata{content: content, next: at + 2 + uint64(header&^plain)}
	return im.kept[at], nil
}

// cursor reads a table across its blocks.
type cursor struct {
	im     *image
	at     uint64
	offset int
}

// refer returns a cursor for a reference, which has a block's place within a table above an offset within that block.
func (im *image) refer(table, reference uint64) *cursor {
	return &cursor{im: im, at: table + reference>>16, offset: int(reference & 0xffff)}
}

// row returns a cursor for a table whose rows have one size, and whose blocks are listed at index.
func (im *image) row(index uint64, number uint32, size uint64) (*cursor, error) {
	c := &cursor{im: im, offset: int(uint64(number) * size % metadataBytes)}
	return c, im.fixed(index+uint64(number)*size/metadataBytes*8, &c.at)
}

func (c *cursor) Read(p []byte) (int, error) {
	block, err := c.im.metadataAt(c.at)
	if err != nil || c.offset >= len(block.content) {
		return 0, errCorrupt
	}
	n := copy(p, block.content[c.offset:])
	if c.offset += n; c.offset == len(block.content) {
		c.at, c.offset = block.next, 0
	}
	return n, nil
}

func (c *cursor) text(length, most uint32) (string, error) {
	if length > most {
		return "", errCorrupt
	}
	content := make([]byte, length)
	err := read(c, content)
	return string(content), err
}
