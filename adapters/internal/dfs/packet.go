package dfs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
)

// A packet is two lengths, a header, a checksum for each chunk of its data, and the data.
// The first length counts itself, the checksums and the data. The second is the header's.
const (
	bodyLengthSize   = 4
	headerLengthSize = 2
	// maxPacket is HDFS's own limit.
	maxPacket = 16 << 20
)

// checksums is how a block's bytes are summed.
type checksums struct {
	chunk int
	table *crc32.Table // nil for a file that was written without any
}

func checksumsOf(kind *pb.Checksum) (checksums, error) {
	c := checksums{chunk: int(kind.GetBytesPerChecksum())}
	if c.chunk <= 0 || c.chunk > maxPacket {
		return c, fmt.Errorf("a checksum cannot cover %d bytes", c.chunk)
	}
	switch kind.GetType() {
	case pb.ChecksumType_CHECKSUM_NULL:
	case pb.ChecksumType_CHECKSUM_CRC32:
		c.table = crc32.IEEETable
	case pb.ChecksumType_CHECKSUM_CRC32C:
		c.table = crc32.MakeTable(crc32.Castagnoli)
	default:
		return c, fmt.Errorf("checksums of type %s are not supported", kind.GetType())
	}
	return c, nil
}

// size is how long the checksums of so many bytes are.
func (c checksums) size(data int) int {
	if c.table == nil {
		return 0
	}
	return (data + c.chunk - 1) / c.chunk * crc32.Size
}

func (c checksums) append(sums, data []byte) []byte {
	if c.table != nil {
		for chunk := range slices.Chunk(data, c.chunk) {
			sums = binary.BigEndian.AppendUint32(sums, crc32.Checksum(chunk, c.table))
		}
	}
	return sums
}

// appendPacket takes a packet without data for the last of its block.
func appendPacket(b []byte, c checksums, number, offset int64, data []byte) ([]byte, error) {
	header, err := proto.Marshal(&pb.PacketHeader{
		OffsetInBlock: &offset, Seqno: &number, LastPacketInBlock: new(len(data) == 0), DataLen: new(int32(len(data))),
	})
	b = binary.BigEndian.AppendUint32(b, uint32(bodyLengthSize+c.size(len(data))+len(data)))
	b = binary.BigEndian.AppendUint16(b, uint16(len(header)))
	return append(c.append(append(b, header...), data), data...), err
}

// packetReader reads one block's packets.
type packetReader struct {
	from      io.Reader
	checksums checksums
	// offset is where in the block the next one must start.
	offset int64

	packet *bytes.Buffer // which grows as bytes arrive, so a length alone reserves nothing
	header pb.PacketHeader
	sums   []byte
}

// next returns a packet's verified data, which lasts until the next call. That of the last packet is empty.
func (r *packetReader) next() ([]byte, error) {
	body, err := r.receive()
	if err != nil {
		return nil, err
	}
	size := int(r.header.GetDataLen())
	if size < 0 || size+r.checksums.size(size) != len(body) || (size == 0) != r.header.GetLastPacketInBlock() {
		return nil, errors.New("a packet's lengths disagree")
	}
	if size > 0 && r.header.GetOffsetInBlock() != r.offset {
		return nil, fmt.Errorf("a packet starts at byte %d of the block, not at %d", r.header.GetOffsetInBlock(), r.offset)
	}
	sums, data := body[:len(body)-size], body[len(body)-size:]
	r.sums = r.checksums.append(r.sums[:0], data)
	if !bytes.Equal(r.sums, sums) {
		return nil, fmt.Errorf("a checksum is wrong in the packet at byte %d of the block", r.offset)
	}
	r.offset += int64(size)
	return data, nil
}

// receive decodes the header, and returns what follows it.
func (r *packetReader) receive() ([]byte, error) {
	var lengths [bodyLengthSize + headerLengthSize]byte
	if _, err := io.ReadFull(r.from, lengths[:]); err != nil {
		return nil, hideEOF(err)
	}
	body := int64(binary.BigEndian.Uint32(lengths[:])) - bodyLengthSize
	header := int64(binary.BigEndian.Uint16(lengths[bodyLengthSize:]))
	if body < 0 || body > maxPacket {
		return nil, fmt.Errorf("a packet has %d bytes, and the limit is %d", body, maxPacket)
	}
	r.packet.Reset()
	if _, err := io.CopyN(r.packet, r.from, header+body); err != nil {
		return nil, hideEOF(err)
	}
	if err := proto.Unmarshal(r.packet.Next(int(header)), &r.header); err != nil {
		return nil, fmt.Errorf("a packet's header is malformed: %w", err)
	}
	return r.packet.Bytes(), nil
}
