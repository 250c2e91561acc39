package wire

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// LengthSize is the size of the length in front of each frame, which counts itself.
const LengthSize = 8

// LargestChunk is the most that Spark's clients take in one frame. They ask for a larger block as a stream.
const LargestChunk = math.MaxInt32 - 1 - (LengthSize + 1 + 8 + 4)

// FrameType is the first byte of a frame.
type FrameType byte

// What a client sends.
const (
	ChunkRequest      FrameType = 0
	RPCRequest        FrameType = 3
	StreamRequest     FrameType = 6
	OneWayMessage     FrameType = 9
	Upload            FrameType = 10
	MergedMetaRequest FrameType = 11
)

// What a server sends.
const (
	chunkSuccess  FrameType = 1
	chunkFailure  FrameType = 2
	rpcSuccess    FrameType = 4
	rpcFailure    FrameType = 5
	streamSuccess FrameType = 7
	streamFailure FrameType = 8
)

// Frame is a client's request.
type Frame struct {
	Type FrameType
	// ID is the stream's if a chunk is asked for, and otherwise the request's own.
	ID    int64
	Chunk int32
	// Body is a message or, in a StreamRequest, the name to answer with. It is part of what was parsed.
	Body []byte
}

// ParseFrame reads what follows a frame's length.
func ParseFrame(content []byte) (Frame, error) {
	d := decoder{rest: content}
	f := Frame{Type: FrameType(d.byte())}
	switch f.Type {
	case ChunkRequest:
		f.ID, f.Chunk = d.int64(), d.int32()
	case StreamRequest:
		f.Body = d.bytes()
		return f, f.parseStreamName()
	case RPCRequest, Upload:
		f.ID, f.Body = d.int64(), d.bytes()
	case OneWayMessage:
		f.Body = d.bytes()
	case MergedMetaRequest:
		f.ID = d.int64()
	default:
		return f, fmt.Errorf("no request has the type %d", f.Type)
	}
	return f, d.err
}

func (f *Frame) parseStreamName() error {
	const longest = len("-9223372036854775808_-2147483648")
	if len(f.Body) <= longest {
		streamText, chunkText, _ := strings.Cut(string(f.Body), "_")
		stream, streamErr := strconv.ParseInt(streamText, 10, 64)
		chunk, chunkErr := strconv.ParseInt(chunkText, 10, 32)
		if f.ID, f.Chunk = stream, int32(chunk); streamErr == nil && chunkErr == nil {
			return nil
		}
	}
	return fmt.Errorf("the name %.40q is not STREAM_CHUNK", f.Body)
}

func beginFrame(out []byte, t FrameType, rest int64) []byte {
	return append(appendInt64(out, LengthSize+1+rest), byte(t))
}

// AppendHeader writes what precedes the so many bytes of data that a ChunkRequest or a StreamRequest gets.
func (f Frame) AppendHeader(out []byte, size int64) []byte {
	if f.Type == StreamRequest { // whose data lies outside the frame
		out = beginFrame(out, streamSuccess, int64(4+len(f.Body)+8))
		return appendInt64(appendField(out, f.Body), size)
	}
	out = beginFrame(out, chunkSuccess, 8+4+size)
	return appendInt32(appendInt64(out, f.ID), f.Chunk)
}

// Success returns the answer to an RPCRequest.
func (f Frame) Success(body []byte) []byte {
	out := beginFrame(nil, rpcSuccess, int64(8+4+len(body)))
	return appendField(appendInt64(out, f.ID), body)
}

// Failure returns the answer to a request that has failed. A OneWayMessage gets none.
func (f Frame) Failure(cause *ExceptionError) []byte {
	var t FrameType
	var fields []byte
	switch f.Type {
	case OneWayMessage:
		return nil
	case ChunkRequest:
		t, fields = chunkFailure, appendInt32(appendInt64(nil, f.ID), f.Chunk)
	case StreamRequest:
		t, fields = streamFailure, appendField(nil, f.Body)
	default:
		t, fields = rpcFailure, appendInt64(nil, f.ID)
	}
	fields = appendField(fields, cause.Error())
	return append(beginFrame(nil, t, int64(len(fields))), fields...)
}
