package localfs

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path"
)

const crcMagic = "crc\x00"

// crcFile checks a file against the .NAME.crc that Hadoop's local file system writes beside it:
// a magic number, the length of a chunk, and each chunk's CRC-32.
type crcFile struct {
	file   *os.File
	path   string
	sums   *bufio.Reader
	chunk  int64
	offset int64
	sum    uint32
}

// openCRC returns nil unless a file has a readable checksum file, since Hadoop demands none either.
func openCRC(open openFunc, name string) *crcFile {
	c := &crcFile{path: path.Join(path.Dir(name), "."+path.Base(name)+".crc")}
	var err error
	if c.file, _, err = open(c.path); err != nil {
		return nil
	}
	c.sums = bufio.NewReader(c.file)
	var header [8]byte
	_, err = io.ReadFull(c.sums, header[:])
	c.chunk = int64(binary.BigEndian.Uint32(header[4:]))
	if err != nil || string(header[:4]) != crcMagic || c.chunk == 0 {
		c.close()
		return nil
	}
	return c
}

// check takes the file's next bytes.
func (c *crcFile) check(data []byte, last bool) error {
	for len(data) > 0 {
		n := min(int64(len(data)), c.chunk-c.offset%c.chunk)
		c.sum, data = crc32.Update(c.sum, crc32.IEEETable, data[:n]), data[n:]
		c.offset += n
		if c.offset%c.chunk == 0 && !c.endChunk() {
			return c.mismatch()
		}
	}
	if !last {
		return nil
	}
	if c.offset%c.chunk != 0 && !c.endChunk() {
		return c.mismatch()
	}
	if _, err := c.sums.Peek(1); err == nil { // the file was cut at the end of a chunk
		return c.mismatch()
	}
	return nil
}

func (c *crcFile) endChunk() bool {
	want, err := c.sums.Peek(crc32.Size)
	matches := err == nil && binary.BigEndian.Uint32(want) == c.sum
	_, _ = c.sums.Discard(len(want))
	c.sum = 0
	return matches
}

func (c *crcFile) mismatch() error {
	return fmt.Errorf("the checksum is wrong before byte %d; if the file was changed on purpose, remove %q", c.offset, c.path)
}

func (c *crcFile) close() { _ = c.file.Close() }
