package spark

import (
	"errors"
	"unsafe"

	"bobbin/adapters/services/spark/internal/blocks"
	"bobbin/adapters/services/spark/internal/link"
	"bobbin/adapters/services/spark/internal/wire"
)

// streamOverhead is roughly the memory of a stream besides its blocks, with room for the text of a failure.
const streamOverhead = 2500

// stream is a fetch whose chunks are asked for one by one. It belongs to its connection, and ends with its last chunk.
type stream struct {
	chunks, next int
	executor     *blocks.Executor
	blocks       []wire.Block
	// failure, unless nil, is the answer for each chunk. Spark opens a stream before it looks for anything.
	failure error
}

func (s *stream) size() int {
	size := streamOverhead + cap(s.blocks)*int(unsafe.Sizeof(wire.Block{}))
	if s.executor != nil {
		size += s.executor.Size()
	}
	return size
}

func (c *session) openStream(s *stream) ([]byte, error) {
	if _, isAnswer := errors.AsType[*wire.ExceptionError](s.failure); s.failure != nil && !isAnswer {
		return nil, s.failure
	}
	if err := c.memory.take(s.size()); err != nil {
		return nil, err
	}
	c.lastStream++
	c.streams[c.lastStream] = s
	return wire.StreamHandle(c.lastStream, s.chunks), nil
}

// advance returns the stream of a chunk, if it is that one's turn.
func (c *session) advance(frame wire.Frame) (*stream, error) {
	s := c.streams[frame.ID]
	if s == nil {
		return nil, wire.IllegalState.Errorf("Requested chunk not available since streamId %d is closed", frame.ID)
	}
	if int(frame.Chunk) != s.next {
		return nil, wire.IllegalState.Errorf("Received out-of-order chunk index %d (expected %d)", frame.Chunk, s.next)
	}
	if s.next++; s.next >= s.chunks {
		delete(c.streams, frame.ID)
		c.memory.give(s.size())
	}
	return s, s.failure
}

func (c *session) sendChunk(frame wire.Frame) error {
	s, err := c.advance(frame)
	if err != nil {
		return err
	}
	x, err := c.blocks.Open(c.ctx, s.executor, s.blocks[frame.Chunk])
	if errors.Is(err, blocks.ErrAbsent) {
		return frame.Absent()
	} else if err != nil {
		return err
	}
	defer x.Release()
	if frame.Type == wire.ChunkRequest && x.Size > wire.LargestChunk {
		return wire.IllegalArgument.Errorf("A block of %d bytes is too large for a frame; lower spark.network.maxRemoteBlockSizeFetchToMem", x.Size)
	}
	header := frame.AppendHeader(c.header[:0], x.Size)
	if x.Size == 0 {
		return c.link.Send(header)
	}
	err = c.link.SendFile(header, x.File.File, x.Offset, x.Size)
	if unread, is := errors.AsType[*link.UnreadError](err); is {
		return wire.Runtime.Errorf("Failed to read a block: %v", unread)
	}
	return err
}
