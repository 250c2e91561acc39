package blocks

import (
	"context"
	"encoding/binary"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"io"

	"bobbin/adapters/services/spark/internal/wire"
)

const checksumSize = 8

var algorithms = map[string]func() hash.Hash32{
	"ADLER32": adler32.New,
	"CRC32":   crc32.NewIEEE,
	"CRC32C":  func() hash.Hash32 { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) },
}

// Diagnose compares the sum that a map has stored for a partition with that of its bytes, and with the reader's.
// It fails only as [Store.Open] does.
func (s *Store) Diagnose(ctx context.Context, e *Executor, d wire.Diagnose) (wire.Cause, error) {
	x, err := s.Open(ctx, e, d.Block)
	if err != nil {
		return 0, err
	}
	defer x.Release()
	newHash := algorithms[d.Algorithm]
	if newHash == nil {
		return wire.UnsupportedAlgorithm, nil
	}
	sums := e.file(outputName(d.Block, "checksum."+d.Algorithm))
	record, _ := s.readPart(ctx, sums, int64(d.Block.From)*checksumSize, checksumSize) // a map need not have written it
	if len(record) < checksumSize {
		return wire.UnknownIssue, nil
	}
	switch stored, h := int64(binary.BigEndian.Uint64(record)), newHash(); {
	case !x.feed(ctx, h):
		return wire.UnknownIssue, nil
	case stored != int64(h.Sum32()):
		return wire.DiskIssue, nil
	case stored != d.Checksum:
		return wire.NetworkIssue, nil
	default:
		return wire.ChecksumsAgree, nil
	}
}

// feed reports whether all was read before ctx ended. A sparse file can be of any size.
func (x Extent) feed(ctx context.Context, h hash.Hash) bool {
	const piece = 1 << 20
	for done := int64(0); done < x.Size; done += piece {
		size := min(piece, x.Size-done)
		if _, err := io.CopyN(h, io.NewSectionReader(x.File, x.Offset+done, size), size); err != nil || ctx.Err() != nil {
			return false
		}
	}
	return true
}
