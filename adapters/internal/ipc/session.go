package ipc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
)

const (
	handshakeTimeout = 30 * time.Second
	idleTimeout      = 2 * time.Minute
	// lingerTimeout is how long a client has to read why it is being dropped.
	lingerTimeout = 2 * time.Second
)

// session is a server's view of one connection.
type session struct {
	server *Server
	link   *link
	caller Caller
	room   *semaphore.Weighted
	calls  sync.WaitGroup

	mu       sync.Mutex
	inFlight int
}

func newSession(server *Server, conn net.Conn) *session {
	return &session{server: server, link: newLink(conn, serverSide{})}
}

func (s *Server) serveConn(conn net.Conn, place *slot) {
	c := newSession(s, conn)
	defer place.leave()
	defer c.hangUp()
	defer c.containPanic()
	defer context.AfterFunc(s.open, c.hangUp)()

	err := c.run(s.open, place)
	_, unreachable := errors.AsType[*net.OpError](err)
	if unreachable || errors.Is(err, io.EOF) || errors.Is(err, os.ErrDeadlineExceeded) || s.open.Err() != nil {
		s.options.Log.Debug("RPC connection ended", "client", conn.RemoteAddr(), "cause", err)
		return
	}
	s.options.Log.Warn("RPC connection dropped", "client", conn.RemoteAddr(), "error", err)
	c.sendFatal(brokenStream.from(err))
}

// run serves the connection until it fails, and returns when its calls have.
func (c *session) run(ctx context.Context, place *slot) error {
	defer c.calls.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var long turnTaker
	defer long.pass()
	seat := func(user string) error {
		if err := place.stay(user); err != nil {
			return err
		}
		c.room, long.turn = place.allowance.room, place.allowance.turn
		c.link.limit, c.link.beforeLong = maxRequest, func() error { return long.take(ctx) }
		return nil
	}
	err := c.link.conn.SetReadDeadline(time.Now().Add(handshakeTimeout))
	if err == nil {
		c.caller, err = admit(c.link, &c.server.options, seat)
	}
	for err == nil {
		if len(c.link.unwrapped) == 0 {
			long.pass()
		}
		c.countCalls(0)
		err = c.dispatchNext(ctx)
	}
	return err
}

func (c *session) dispatchNext(ctx context.Context) error {
	f, err := c.link.receive()
	if err != nil {
		return err
	}
	weight := int64(max(len(f), maxRequest/maxCalls))
	header := &pb.RPCRequestHeader{}
	switch err := f.next(header); {
	case err != nil:
		return err
	case header.GetCallId() == callPing:
		return nil
	case header.GetCallId() < 0:
		return fmt.Errorf("call %d is not allowed after the handshake", header.GetCallId())
	case header.GetRpcKind() != pb.RPCRequestHeader_RPC_PROTOCOL_BUFFER || header.GetRpcOp() != pb.RPCRequestHeader_RPC_FINAL_PACKET:
		return errors.New("only protobuf calls in a single frame are supported")
	}
	// While this waits nothing is read, so TCP holds the client back.
	if err := c.room.Acquire(ctx, weight); err != nil {
		return err
	}
	c.countCalls(+1)
	c.calls.Go(func() {
		defer c.room.Release(weight)
		defer c.countCalls(-1)
		defer c.containPanic()
		result, err := c.invoke(ctx, f)
		// The error of a call that was cut short is no answer. Java retries when the connection ends.
		if ctx.Err() == nil && c.reply(header, result, err) != nil {
			c.hangUp()
		}
	})
	return nil
}

func (c *session) invoke(ctx context.Context, f frame) (proto.Message, error) {
	target := &pb.RequestHeader{}
	if err := f.next(target); err != nil {
		return nil, err
	}
	protocol := c.server.options.Protocol
	method, known := c.server.options.Methods[target.GetMethodName()]
	switch {
	case target.GetDeclaringClassProtocolName() != protocol.Name:
		return nil, noSuchProtocol.errorf("this server speaks %s, not %.200q", protocol.Name, target.GetDeclaringClassProtocolName())
	case target.GetClientProtocolVersion() != protocol.Version:
		return nil, otherVersion.errorf("this server speaks version %d of %s, not %d", protocol.Version, protocol.Name, target.GetClientProtocolVersion())
	case !known:
		return nil, noSuchMethod.errorf("this server does not support the method %.100q of %s", target.GetMethodName(), protocol.Name)
	}
	return method(ctx, c.caller, f)
}

func (c *session) reply(request *pb.RPCRequestHeader, result proto.Message, err error) error {
	header := responseHeader(request.GetCallId(), pb.RPCResponseHeader_SUCCESS)
	messages := []proto.Message{header, result}
	if err != nil {
		header = failureHeader(request.GetCallId(), pb.RPCResponseHeader_ERROR, failedCall.from(err))
		messages = []proto.Message{header}
	}
	header.ClientId, header.RetryCount = request.GetClientId(), new(request.GetRetryCount())
	return c.link.send(messages...)
}

// countCalls keeps the idle deadline, which runs only while the client waits for nothing.
func (c *session) countCalls(change int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var deadline time.Time
	c.inFlight += change
	if c.inFlight == 0 {
		deadline = time.Now().Add(idleTimeout)
	}
	_ = c.link.conn.SetReadDeadline(deadline) // fails only once closed, which the next read reports
}

func (c *session) sendFatal(exception *RemoteError) {
	if c.link.send(failureHeader(callFailure, pb.RPCResponseHeader_FATAL, exception)) != nil {
		return
	}
	// Closing over unread bytes resets the connection, and the client could lose the reason.
	if conn, ok := c.link.conn.(*net.TCPConn); ok && conn.CloseWrite() == nil {
		_ = conn.SetReadDeadline(time.Now().Add(lingerTimeout))
		_, _ = io.Copy(io.Discard, conn)
	}
}

func (c *session) hangUp() { _ = c.link.conn.Close() }

// containPanic keeps a bug that one client has found from ending the others' connections.
func (c *session) containPanic() {
	if cause := recover(); cause != nil {
		c.server.options.Log.Error("RPC connection panicked", "client", c.link.conn.RemoteAddr(), "cause", cause, "stack", string(debug.Stack()))
		c.hangUp()
	}
}

func responseHeader(call int32, status pb.RPCResponseHeader_RPCStatus) *pb.RPCResponseHeader {
	return &pb.RPCResponseHeader{CallId: new(uint32(call)), Status: &status, ServerIpcVersionNum: new(uint32(wireVersion))}
}

func failureHeader(call int32, status pb.RPCResponseHeader_RPCStatus, exception *RemoteError) *pb.RPCResponseHeader {
	header := responseHeader(call, status)
	header.ExceptionClassName = &exception.Class
	header.ErrorMsg = new(strings.ToValidUTF8(exception.Message, "\uFFFD"))
	header.ErrorDetail = &exception.code
	return header
}
