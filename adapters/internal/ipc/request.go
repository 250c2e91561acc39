package ipc

import (
	"crypto/rand"
	"math"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
)

// calls numbers the whole process's calls, so that a repeated one keeps its number on any connection.
var calls atomic.Int32

// Request is a call that may be sent again, to any server of a group. A NameNode
// knows it by its ids, and does not carry it out twice.
type Request struct {
	method   string
	argument proto.Message
	client   clientID
	call     int32
	retries  int32
}

// NewRequest returns a call that belongs to no connection.
func NewRequest(method string, argument proto.Message) *Request {
	var id clientID
	rand.Read(id[:])
	return id.request(method, argument)
}

func (id clientID) request(method string, argument proto.Message) *Request {
	return &Request{method: method, argument: argument, client: id, call: calls.Add(1) & math.MaxInt32}
}

func (r *Request) encode(protocol Protocol) ([]byte, error) {
	header := r.client.header(r.call)
	header.RetryCount = new(r.retries)
	r.retries++
	return appendFrame(nil, header, &pb.RequestHeader{
		MethodName:                 &r.method,
		DeclaringClassProtocolName: &protocol.Name,
		ClientProtocolVersion:      &protocol.Version,
	}, r.argument)
}
