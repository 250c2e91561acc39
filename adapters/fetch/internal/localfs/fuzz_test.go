package localfs

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"
)

func FuzzChecksums(f *testing.F) {
	f.Add([]byte("some data"), binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE([]byte("some data"))), uint16(511), uint16(4))
	f.Fuzz(func(t *testing.T, data, sums []byte, chunk, cut uint16) {
		var right []byte
		for piece := range slices.Chunk(data, int(chunk)+1) {
			right = binary.BigEndian.AppendUint32(right, crc32.ChecksumIEEE(piece))
		}
		for _, sums := range [][]byte{sums, right} {
			c, at := &crcFile{sums: bufio.NewReader(bytes.NewReader(sums)), chunk: int64(chunk) + 1}, min(int(cut), len(data))
			if passed := c.check(data[:at], false) == nil && c.check(data[at:], true) == nil; passed != bytes.Equal(sums, right) {
				t.Errorf("with the sums %x in place of %x, passed = %v", sums, right, passed)
			}
		}
	})
}
