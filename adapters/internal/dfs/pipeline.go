package dfs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
)

const (
	// window is how many packets may await their acknowledgements, which are small enough to queue in the socket.
	window = 80
	// lastWords is how long a failed pipeline has to say which of its DataNodes is at fault.
	lastWords = time.Second
)

// pipeline writes one block to its first DataNode, which passes it on to the others.
//
// It is never mended. That would only drop a DataNode, where a write that starts again has all its replicas.
type pipeline struct {
	stream
	socket    *socket
	block     *pb.LocatedBlock
	checksums checksums
	// culprit is the place of the DataNode to blame for a failure. That is the first, unless it names another.
	culprit int

	size        int64
	sent, acked int64 // packets
	packet      []byte
}

func (p *pipeline) nodeAtFault() *pb.DatanodeInfo { return p.block.GetLocs()[p.culprit] }

// open asks for room for a whole block, on the very storage that the NameNode has chosen and its token is for.
func (p *pipeline) open(ctx context.Context, rules transferRules, client string, defaults *pb.FsServerDefaults) (err error) {
	nodes := p.block.GetLocs()
	if p.socket, p.stream, err = rules.dial(ctx, nodes[0], p.block.GetBlockToken()); err != nil {
		return err
	}
	request := &pb.OpWriteBlock{
		Header:  operationOn(p.blockOf(int64(defaults.GetBlockSize())), p.block.GetBlockToken(), client),
		Targets: nodes[1:], PipelineSize: new(uint32(len(nodes))), Stage: pb.OpWriteBlock_PIPELINE_SETUP_CREATE.Enum(),
		MinBytesRcvd: new(uint64(0)), MaxBytesRcvd: new(uint64(0)), LatestGenerationStamp: new(uint64(0)),
		RequestedChecksum: checksumIn(defaults),
	}
	if types := p.block.GetStorageTypes(); len(types) > 0 {
		request.StorageType, request.TargetStorageTypes = &types[0], types[1:]
	}
	if ids := p.block.GetStorageIds(); len(ids) > 0 {
		request.StorageId, request.TargetStorageIds = &ids[0], ids[1:]
	}
	response, err := p.ask(opWriteBlock, request)
	if err != nil {
		p.culprit = max(0, slices.IndexFunc(nodes, func(node *pb.DatanodeInfo) bool {
			return fmt.Sprint(node.GetId().GetIpAddr(), ":", node.GetId().GetXferPort()) == response.GetFirstBadLink()
		}))
		p.close()
		if p.culprit > 0 {
			return errors.New("the DataNode before it could not pass the block on")
		}
	}
	return err
}

func checksumIn(defaults *pb.FsServerDefaults) *pb.Checksum {
	return &pb.Checksum{Type: defaults.GetChecksumType().Enum(), BytesPerChecksum: new(defaults.GetBytesPerChecksum())}
}

func (p *pipeline) blockOf(size int64) *pb.ExtendedBlock {
	block := proto.CloneOf(p.block.GetB())
	block.NumBytes = new(uint64(size))
	return block
}

// write sends one packet, which must be of whole chunks unless no more data follows.
func (p *pipeline) write(data []byte) (err error) {
	if p.packet, err = appendPacket(p.packet[:0], p.checksums, p.sent, p.size, data); err != nil {
		return err
	}
	if _, err := p.out.Write(p.packet); err != nil {
		p.socket.Patience = lastWords
		if refusal := p.await(p.sent); p.culprit > 0 {
			return refusal
		}
		return err
	}
	p.sent, p.size = p.sent+1, p.size+int64(len(data))
	return p.await(p.sent - window)
}

// finish returns once every DataNode has the whole block.
func (p *pipeline) finish() error {
	// As with Hadoop's client, no DataNode is told to close its replica before all have the data.
	if err := p.await(p.sent); err != nil {
		return err
	}
	if err := p.write(nil); err != nil {
		return err
	}
	return p.await(p.sent)
}

// await reads acknowledgements until so many packets have theirs.
func (p *pipeline) await(packets int64) error {
	for ; p.acked < packets; p.acked++ {
		ack := &pb.PipelineAck{}
		if err := p.receive(ack); err != nil {
			return err
		}
		replies, nodes := ack.GetReply(), len(p.block.GetLocs())
		if at := slices.IndexFunc(replies, func(status pb.Status) bool { return status != pb.Status_SUCCESS }); at >= 0 {
			p.culprit = min(at, nodes-1)
			return fmt.Errorf("it has failed with %s", replies[at])
		}
		if ack.GetSeqno() != p.acked || len(replies) != nodes {
			return fmt.Errorf("%d DataNodes have acknowledged packet %d, not %d packet %d", len(replies), ack.GetSeqno(), nodes, p.acked)
		}
	}
	return nil
}

func (p *pipeline) close() { p.socket.close() }
