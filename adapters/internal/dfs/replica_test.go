package dfs

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
)

const (
	sampleBlock = "0123456789abcdefghij"
	sampleChunk = 4
)

func encoded(t testing.TB, messages ...proto.Message) []byte {
	t.Helper()
	var all bytes.Buffer
	for _, message := range messages {
		must(t, stream{out: &all}.send("", message))
	}
	return all.Bytes()
}

// served is a DataNode's answer with packets that start and end at these offsets of the sample.
func served(t testing.TB, kind pb.ChecksumType, offsets ...int) []byte {
	t.Helper()
	checksum := &pb.Checksum{Type: &kind, BytesPerChecksum: new(uint32(sampleChunk))}
	sums, err := checksumsOf(checksum)
	must(t, err)
	answer := encoded(t, &pb.BlockOpResponse{
		Status: pb.Status_SUCCESS.Enum(), ReadOpChecksumInfo: &pb.ReadOpChecksumInfo{Checksum: checksum, ChunkOffset: new(uint64(offsets[0]))},
	})
	for packet := range slices.Chunk(offsets, 2) {
		answer, err = appendPacket(answer, sums, 0, int64(packet[0]), []byte(sampleBlock[packet[0]:packet[1]]))
		must(t, err)
	}
	return answer
}

func sampleLocated(size int, nodes ...*pb.DatanodeInfo) *pb.LocatedBlock {
	block := &pb.ExtendedBlock{PoolId: new("pool"), BlockId: new(uint64(1)), GenerationStamp: new(uint64(1)), NumBytes: new(uint64(size))}
	return &pb.LocatedBlock{B: block, Locs: nodes}
}

// readFrom reads a block that ends two bytes before the sample does, as after an append.
func readFrom(answer []byte, offset int64) (got []byte, _ error) {
	r, err := readReplica(newStream(bytes.NewReader(answer), io.Discard), sampleLocated(len(sampleBlock)-2), offset, new(bytes.Buffer))
	for err == nil && !r.isDone() {
		var data []byte
		data, err = r.next()
		got = append(got, data...)
	}
	return got, err
}

func TestAReplicaIsReadFromWithinAChunkToTheBlocksEnd(t *testing.T) {
	for _, kind := range []pb.ChecksumType{pb.ChecksumType_CHECKSUM_NULL, pb.ChecksumType_CHECKSUM_CRC32, pb.ChecksumType_CHECKSUM_CRC32C} {
		if got, err := readFrom(served(t, kind, 4, 12, 12, 20), 6); err != nil || string(got) != sampleBlock[6:18] {
			t.Errorf("with %s: got %q, %v", kind, got, err)
		}
	}
}

func TestNoFaultOfAReplicaPassesForData(t *testing.T) {
	const kind = pb.ChecksumType_CHECKSUM_CRC32C
	sound := served(t, kind, 4, 12, 12, 20)
	response := sound[:1+sound[0]]
	for want, answer := range map[string][]byte{
		"connection broke":            served(t, kind, 4, 12),
		"shorter than the block":      served(t, kind, 4, 12, 12, 12),
		"not at 12":                   served(t, kind, 4, 12, 16, 20),
		"when asked for byte 6":       served(t, kind, 0, 20),
		"checksum is wrong":           bytes.Replace(sound, []byte("cdef"), []byte("cdeF"), 1),
		"the limit is 16777216":       slices.Concat(response, []byte("\x01\x00\x00\x05\x00\x00")),
		"lengths disagree":            slices.Concat(response, served(t, pb.ChecksumType_CHECKSUM_NULL, 4, 20)[len(response):]),
		"refused with ERROR_ACCESS":   encoded(t, &pb.BlockOpResponse{Status: pb.Status_ERROR_ACCESS_TOKEN.Enum()}),
		"checksum cannot cover 0":     encoded(t, &pb.BlockOpResponse{Status: pb.Status_SUCCESS.Enum()}),
		"exceeded unmarshaler's maxi": []byte("\xff\xff\x7f"),
	} {
		if got, err := readFrom(answer, 6); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(sampleBlock[6:], string(got)) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func FuzzReplica(f *testing.F) {
	f.Add(served(f, pb.ChecksumType_CHECKSUM_CRC32C, 0, 8, 8, 20, 20, 20), uint8(0))
	f.Add(served(f, pb.ChecksumType_CHECKSUM_NULL, 4, 20), uint8(6))
	f.Fuzz(func(t *testing.T, answer []byte, start uint8) {
		const size = len(sampleBlock) - 2
		offset := int(start) % size
		if got, err := readFrom(answer, int64(offset)); len(got) > size-offset || (err == nil) != (len(got) == size-offset) || err == io.EOF { //nolint:errorlint // as a caller compares
			t.Errorf("got %d bytes from %d on, and %v", len(got), offset, err)
		}
	})
}
