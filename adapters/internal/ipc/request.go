package ipc

import (
	"crypto/rand"
	"math"
	"slices"
	"sync/atomic"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
)

// calls numbers the whole process's calls, so that a repeated one keeps its number on any connection.
var calls atomic.Int32

// Request is a call that may be sent again, to any server of a group. A NameNode
// knows it by its ids, and does not carry it out twice.
type Request struct {
	Method string

	argument []byte
	client   clientID
	call     int32
	retries  int32
}

// NewRequest returns a call with an argument that is encoded already.
func NewRequest(method string, argument []byte) *Request {
	var id clientID
	rand.Read(id[:])
	return id.request(method, argument)
}

// AddFields appends encoded fields to the argument, before the call is first sent.
func (r *Request) AddFields(encoded []byte) { r.argument = slices.Concat(r.argument, encoded) }

func (id clientID) request(method string, argument []byte) *Request {
	return &Request{Method: method, argument: argument, client: id, call: calls.Add(1) & math.MaxInt32}
}

func (r *Request) encode(protocol Protocol) ([]byte, error) {
	header := r.client.header(r.call)
	header.RetryCount = new(r.retries)
	r.retries++
	return appendFrame(nil, header, &pb.RequestHeader{
		MethodName:                 &r.Method,
		DeclaringClassProtocolName: &protocol.Name,
		ClientProtocolVersion:      &protocol.Version,
	}, verbatim(r.argument))
}

// verbatim returns a message that is encoded as the given bytes.
func verbatim(encoded []byte) proto.Message {
	message := &pb.UserInformation{}
	message.ProtoReflect().SetUnknown(encoded)
	return message
}

// nextEncoded returns the frame's next message as it is.
func (f *frame) nextEncoded() ([]byte, error) {
	encoded, size := protowire.ConsumeBytes(*f)
	if size < 0 {
		return nil, errShortFrame
	}
	*f = (*f)[size:]
	return encoded, nil
}
