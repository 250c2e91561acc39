package dfs

import (
	"bytes"
	"errors"
	"fmt"

	"bobbin/adapters/internal/pb"
)

// clientName is what HDFS logs of this client.
const clientName = "DFSClient_bobbin"

// replica reads a block from one DataNode, from an offset to its end.
type replica struct {
	stream
	packets packetReader
	// offset and end are within the block.
	offset, end int64
}

// readReplica borrows a buffer for its packets.
func readReplica(s stream, block *pb.LocatedBlock, offset int64, buffer *bytes.Buffer) (*replica, error) {
	end := int64(block.GetB().GetNumBytes())
	response, err := s.ask(opReadBlock, &pb.OpReadBlock{
		Header: operationOn(block.GetB(), block.GetBlockToken(), clientName), Offset: new(uint64(offset)), Len: new(uint64(end - offset)),
	})
	if err != nil {
		return nil, err
	}
	sums, err := checksumsOf(response.GetReadOpChecksumInfo().GetChecksum())
	if err != nil {
		return nil, err
	}
	// A DataNode starts with a whole chunk, or its checksum would be of no use.
	first := int64(response.GetReadOpChecksumInfo().GetChunkOffset())
	if first < 0 || first > offset || first <= offset-int64(sums.chunk) {
		return nil, fmt.Errorf("it starts at byte %d of the block, when asked for byte %d", first, offset)
	}
	return &replica{stream: s, packets: packetReader{from: s.in, checksums: sums, offset: first, packet: buffer}, offset: offset, end: end}, nil
}

func (r *replica) isDone() bool { return r.offset == r.end }

// next returns some verified bytes, which last until the next call.
func (r *replica) next() ([]byte, error) {
	start := r.packets.offset
	data, err := r.packets.next()
	if err != nil {
		return nil, err
	}
	if r.packets.offset <= r.offset {
		return nil, errors.New("its replica is shorter than the block")
	}
	data = data[r.offset-start : min(r.packets.offset, r.end)-start]
	r.offset += int64(len(data))
	return data, nil
}

// finish ends the read as a DataNode expects, which would count a network error otherwise. All data has come by now.
func (r *replica) finish() {
	if _, err := r.packets.next(); err == nil {
		_ = r.send("", &pb.ClientReadStatus{Status: pb.Status_CHECKSUM_OK.Enum()})
	}
}
