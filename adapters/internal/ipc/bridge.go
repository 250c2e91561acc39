package ipc

import (
	"bytes"
	"net"
	"time"

	"bobbin/adapters/internal/pb"
)

// Bridge is a connection for a library that speaks Hadoop RPC itself, one call at a time and
// without authentication. It leads to no server: each call goes to a function, during the Write.
type Bridge struct {
	answer  func(*Request) ([]byte, error)
	greeted bool
	out     bytes.Buffer
}

var _ net.Conn = (*Bridge)(nil)

// NewBridge returns a bridge. The library sees any error of answer as an exception, and so keeps the connection.
func NewBridge(answer func(*Request) ([]byte, error)) *Bridge { return &Bridge{answer: answer} }

// Write takes the preamble, or one whole frame.
func (b *Bridge) Write(p []byte) (int, error) {
	if !b.greeted {
		b.greeted = true
		_, err := readPreamble(bytes.NewReader(p))
		return len(p), err
	}
	f, err := readFrame(bytes.NewReader(p), maxRequest, nil)
	if err != nil {
		return 0, err
	}
	header := &pb.RPCRequestHeader{}
	if err := f.next(header); err != nil || header.GetCallId() == callContext {
		return len(p), err
	}
	reply, err := b.call(header.GetCallId(), f)
	b.out.Write(reply)
	return len(p), err
}

func (b *Bridge) call(id int32, f frame) ([]byte, error) {
	target := &pb.RequestHeader{}
	if err := f.next(target); err != nil {
		return nil, err
	}
	argument, err := f.nextEncoded()
	if err != nil {
		return nil, err
	}
	result, err := b.answer(NewRequest(target.GetMethodName(), argument))
	if err != nil {
		// Of one class, so that the library acts on none. The function's owner has the real error.
		return appendFrame(nil, failureHeader(id, pb.RPCResponseHeader_ERROR, failedCall.errorf("%v", err)))
	}
	return appendFrame(nil, responseHeader(id, pb.RPCResponseHeader_SUCCESS), verbatim(result))
}

// Read returns the answer to the last call.
func (b *Bridge) Read(p []byte) (int, error) { return b.out.Read(p) }

// Close does nothing, as there is no socket.
func (*Bridge) Close() error { return nil }

// LocalAddr implements [net.Conn].
func (*Bridge) LocalAddr() net.Addr { return &net.TCPAddr{} }

// RemoteAddr implements [net.Conn].
func (*Bridge) RemoteAddr() net.Addr { return &net.TCPAddr{} }

// SetDeadline does nothing: the function bounds its own waits.
func (*Bridge) SetDeadline(time.Time) error { return nil }

// SetReadDeadline does nothing.
func (*Bridge) SetReadDeadline(time.Time) error { return nil }

// SetWriteDeadline does nothing.
func (*Bridge) SetWriteDeadline(time.Time) error { return nil }
