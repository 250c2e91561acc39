package ipc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
)

// pingInterval is Hadoop's default.
const pingInterval = time.Minute

// Client is one connection to a server. It is safe for concurrent calls.
// Once it has failed it stays failed, and its owner dials again.
type Client struct {
	link     *link
	id       clientID
	protocol Protocol
	outbox   chan []byte
	loops    sync.WaitGroup

	// alive ends with the connection, and its cause says why.
	alive context.Context
	fail  context.CancelCauseFunc

	mu      sync.Mutex
	waiting map[int32]chan<- answer
}

type answer struct {
	header *pb.RPCResponseHeader
	body   frame
}

func startClient(l *link, id clientID, protocol Protocol) *Client {
	c := &Client{link: l, id: id, protocol: protocol, outbox: make(chan []byte), waiting: map[int32]chan<- answer{}}
	c.alive, c.fail = context.WithCancelCause(context.Background())
	c.loops.Go(func() { c.fail(c.readAnswers()) })
	c.loops.Go(func() { c.fail(c.writeRequests()) })
	c.loops.Go(func() {
		<-c.alive.Done()
		_ = l.conn.Close()
	})
	return c
}

// Call invokes a method and fills in its response. What the server raised is a [*RemoteError].
// When the context ends the call is abandoned, and the connection carries on.
func (c *Client) Call(ctx context.Context, method string, request, response proto.Message) error {
	result, err := c.exchange(ctx, c.id.request(method, request))
	if err != nil {
		return err
	}
	return result.next(response)
}

// Send is Call for a request that may have been sent before. A nil response leaves the answer unread.
// Another keeps the fields that it does not declare, so that parts of it can be passed on whole.
func (c *Client) Send(ctx context.Context, request *Request, response proto.Message) error {
	result, err := c.exchange(ctx, request)
	if err != nil || response == nil {
		return err
	}
	return result.decode(response, proto.UnmarshalOptions{})
}

func (c *Client) exchange(ctx context.Context, request *Request) (frame, error) {
	answered := c.expect(request.call)
	defer c.take(request.call)
	encoded, err := request.encode(c.protocol)
	if err != nil {
		return nil, err
	}
	for outbox := c.outbox; ; outbox = nil {
		select {
		case outbox <- encoded:
		case a := <-answered:
			if a.header.GetStatus() != pb.RPCResponseHeader_SUCCESS {
				return nil, exceptionIn(a.header)
			}
			return a.body, nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-c.alive.Done():
			if len(answered) == 0 { // an answer may have come just before the end
				return nil, c.Err()
			}
		}
	}
}

// Err returns why the connection has ended, or nil while it lasts.
func (c *Client) Err() error { return context.Cause(c.alive) }

// Close ends the connection and fails the calls in flight.
func (c *Client) Close() {
	c.fail(net.ErrClosed)
	c.loops.Wait()
}

func (c *Client) expect(call int32) <-chan answer {
	c.mu.Lock()
	defer c.mu.Unlock()
	answered := make(chan answer, 1)
	c.waiting[call] = answered
	return answered
}

// take returns where a call's answer goes, once. After that it returns nil.
func (c *Client) take(call int32) chan<- answer {
	c.mu.Lock()
	defer c.mu.Unlock()
	answered := c.waiting[call]
	delete(c.waiting, call)
	return answered
}

func (c *Client) busy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.waiting) > 0
}

// writeRequests does all the writing, so that a caller can give up without leaving half a frame.
func (c *Client) writeRequests() error {
	pings := time.NewTicker(pingInterval)
	defer pings.Stop()
	var err error
	for err == nil {
		select {
		case encoded := <-c.outbox:
			err = c.link.write(encoded)
		case <-pings.C:
			if c.busy() {
				err = c.link.send(c.id.header(callPing))
			}
		case <-c.alive.Done():
			err = c.Err()
		}
	}
	return err
}

func (c *Client) readAnswers() error {
	for {
		f, err := c.link.receive()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("the server closed the connection: %w", err)
		}
		if err != nil {
			return err
		}
		header := &pb.RPCResponseHeader{}
		if err := f.next(header); err != nil {
			return err
		}
		if header.GetStatus() == pb.RPCResponseHeader_FATAL {
			return exceptionIn(header)
		}
		if answered := c.take(int32(header.GetCallId())); answered != nil {
			answered <- answer{header: header, body: f}
		}
	}
}

func exceptionIn(header *pb.RPCResponseHeader) *RemoteError {
	return &RemoteError{Class: header.GetExceptionClassName(), Message: header.GetErrorMsg()}
}
