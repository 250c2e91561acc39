package ipc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

const lengthSize = 4

// Limits on the length of a frame.
const (
	// maxHandshake is what a stranger may send. It has room for a large Kerberos ticket.
	maxHandshake = 128 << 10
	maxRequest   = 16 << 20
	maxResponse  = 128 << 20
)

var errShortFrame = errors.New("the frame ends too early")

// frame is the unread part of a frame: messages, each behind its length as a varint.
type frame []byte

// readFrame returns [io.EOF] only between frames.
// Unless it is nil, beforeLong may delay or refuse one that is longer than a stranger's may be.
func readFrame(r io.Reader, limit int, beforeLong func() error) (frame, error) {
	var prefix [lengthSize]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return nil, err
	}
	length := int64(binary.BigEndian.Uint32(prefix[:]))
	if length > int64(limit) {
		return nil, fmt.Errorf("a frame of %d bytes exceeds the limit of %d", length, limit)
	}
	if length > maxHandshake && beforeLong != nil {
		if err := beforeLong(); err != nil {
			return nil, err
		}
	}
	// The buffer grows as bytes arrive, so a length alone reserves nothing.
	body, err := io.ReadAll(io.LimitReader(r, length))
	if err != nil {
		return nil, err
	}
	if int64(len(body)) < length {
		return nil, io.ErrUnexpectedEOF
	}
	return body, nil
}

// next decodes the frame's next message.
func (f *frame) next(message proto.Message) error {
	return f.decode(message, proto.UnmarshalOptions{DiscardUnknown: true})
}

func (f *frame) decode(message proto.Message, options proto.UnmarshalOptions) error {
	encoded, size := protowire.ConsumeBytes(*f)
	err := errShortFrame
	if size >= 0 {
		*f, err = (*f)[size:], options.Unmarshal(encoded, message)
	}
	if err != nil {
		return fmt.Errorf("malformed %s: %w", proto.MessageName(message).Name(), err)
	}
	return nil
}

// appendFrame appends the messages to buffer as one frame.
func appendFrame(buffer []byte, messages ...proto.Message) ([]byte, error) {
	start := len(buffer)
	buffer = append(buffer, make([]byte, lengthSize)...)
	for _, message := range messages {
		encoded, err := proto.Marshal(message)
		if err != nil {
			return nil, fmt.Errorf("encode %s: %w", proto.MessageName(message).Name(), err)
		}
		buffer = protowire.AppendBytes(buffer, encoded)
	}
	binary.BigEndian.PutUint32(buffer[start:], uint32(len(buffer)-start-lengthSize))
	return buffer, nil
}
