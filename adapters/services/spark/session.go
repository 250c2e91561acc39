package spark

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"
	"time"

	"bobbin/adapters/services/spark/internal/link"
	"bobbin/adapters/services/spark/internal/wire"
)

const (
	// strangersTime is how long a connection has until it is let in to an application.
	strangersTime = 30 * time.Second
	largestFrame  = 16 << 20
	// largestHandshake is the limit on a frame while a client has yet to authenticate, and must.
	largestHandshake = 8 << 10
	// smallFrame holds a request for a chunk, and the header of its answer.
	smallFrame = 64
)

// session is one connection. It answers requests one by one, in their order.
type session struct {
	*Server
	ctx    context.Context
	visit  *visit
	link   *link.Link
	memory allowance

	arrived time.Time
	// known means that it is a stranger no longer.
	known bool
	proof proof
	// complained keeps a connection to one failed request in the log.
	complained bool

	streams    map[int64]*stream
	lastStream int64

	request, header [smallFrame]byte
}

func (s *Server) converse(v *visit, secure *tls.Config) {
	c := &session{Server: s, ctx: v.ctx, visit: v, memory: allowance{shared: s.memory}, arrived: time.Now(), streams: map[int64]*stream{}}
	c.link = link.New(v.socket, secure, c.deadline)
	var err error
	for err == nil {
		err = c.serveFrame()
	}
	if c.ctx.Err() == nil && !isHangUp(err) {
		s.node.Log.Warn("a connection to Spark's shuffle is closed", "from", v.socket.RemoteAddr().String(), "cause", err)
	}
	c.memory.give(c.memory.held)
	c.link.Close()
	v.leave()
}

// isHangUp recognises the ways in which connections end as a matter of course.
func isHangUp(err error) bool {
	return slices.ContainsFunc([]error{io.EOF, syscall.EPIPE, syscall.ECONNRESET, os.ErrDeadlineExceeded}, func(usual error) bool {
		return errors.Is(err, usual)
	})
}

// deadline is asked for whenever the client is waited for anew.
func (c *session) deadline() time.Time {
	if !c.known {
		return c.arrived.Add(strangersTime)
	}
	c.visit.renew()
	if c.options.IdleTimeout <= 0 {
		return time.Time{}
	}
	return time.Now().Add(c.options.IdleTimeout)
}

func (c *session) letIn() {
	c.known = true
	c.visit.renew()
}

// serveFrame returns an error only if the connection must close.
func (c *session) serveFrame() error {
	content, err := c.readFrame()
	if err != nil {
		return err
	}
	defer c.memory.give(len(content))
	frame, err := wire.ParseFrame(content)
	if err != nil {
		return fmt.Errorf("a frame is malformed: %w", err)
	}
	err = c.answer(frame)
	exception, isAnswer := errors.AsType[*wire.ExceptionError](err)
	if !isAnswer {
		return err
	}
	failure := c.link.Send(frame.Failure(exception))
	if _, isLast := errors.AsType[lastWordError](err); isLast {
		return err
	}
	c.complain(err)
	return failure
}

func (c *session) complain(err error) {
	if !c.complained {
		c.complained = true
		c.node.Log.Warn("a request to Spark's shuffle failed", "from", c.visit.socket.RemoteAddr().String(), "cause", err)
	}
}

// lastWordError is an exception after which the connection closes.
type lastWordError struct{ error }

func (e lastWordError) Unwrap() error { return e.error }

// readFrame charges the allowance for what it returns. It reserves at most twice what has arrived.
func (c *session) readFrame() ([]byte, error) {
	c.link.Expect()
	if _, err := io.ReadFull(c.link, c.request[:wire.LengthSize]); err != nil {
		return nil, err
	}
	length, limit := binary.BigEndian.Uint64(c.request[:]), uint64(largestFrame)
	if c.mustAuthenticate() {
		limit = largestHandshake
	}
	if length <= wire.LengthSize || length > limit {
		return nil, fmt.Errorf("a frame claims %d bytes, and the limit is %d", length, limit)
	}
	content := c.request[:0]
	for size := int(length - wire.LengthSize); len(content) < size; {
		at := len(content)
		more := min(size-at, max(at, smallFrame))
		if err := c.memory.take(more); err != nil {
			return nil, err
		}
		content = slices.Grow(content, more)[:at+more]
		if _, err := io.ReadFull(c.link, content[at:]); err != nil {
			return nil, fmt.Errorf("a frame is cut short: %w", err)
		}
	}
	return content, nil
}

func (c *session) answer(frame wire.Frame) error {
	if frame.Type == wire.RPCRequest && !c.proof.done {
		if step, err := wire.ParseHandshake(frame.Body); err != nil {
			return fmt.Errorf("a handshake is malformed: %w", err)
		} else if step != nil {
			return c.authenticate(frame, step)
		}
	}
	switch {
	case c.mustAuthenticate() && frame.Type == wire.RPCRequest: // which may be an older AES handshake, whose client then tries SASL
		return errNoProof
	case c.mustAuthenticate():
		return lastWordError{errNoProof}
	case frame.Type == wire.ChunkRequest || frame.Type == wire.StreamRequest:
		return c.sendChunk(frame)
	case frame.Type == wire.RPCRequest:
		body, err := c.call(frame.Body)
		if err != nil {
			return err
		}
		return c.link.Send(frame.Success(body))
	case frame.Type == wire.Upload: // whose data follows, outside the frame
		return lastWordError{wire.ErrNoMerging}
	default:
		return wire.ErrNoMerging
	}
}
