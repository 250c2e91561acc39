package dfs

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"
)

// maxBreaks is how many DataNode streams may break before one read gives up.
// The library would redial for ever.
const maxBreaks = 8

// sockets makes and remembers one client's connections to DataNodes.
type sockets struct {
	patience time.Duration
	ctx      context.Context // ends when the sockets are closed
	cancel   context.CancelFunc

	mu        sync.Mutex
	open      map[*socket]struct{}
	breaks    int
	lastBreak error
}

func newSockets(patience time.Duration) *sockets {
	ctx, cancel := context.WithCancel(context.Background())
	return &sockets{patience: patience, ctx: ctx, cancel: cancel, open: map[*socket]struct{}{}}
}

func (s *sockets) dialDataNode(network, address string, guard func(net.Conn) net.Conn) (net.Conn, error) {
	s.mu.Lock()
	breaks, last := s.breaks, s.lastBreak
	s.mu.Unlock()
	if breaks >= maxBreaks {
		// Not wrapped: the cause may be io.EOF, which would pass for the end of the file.
		return nil, fmt.Errorf("the connection broke %d times, last with: %s", breaks, last.Error())
	}
	return s.dial(network, address, guard)
}

func (s *sockets) dial(network, address string, guard func(net.Conn) net.Conn) (net.Conn, error) {
	dialer := net.Dialer{Timeout: s.patience}
	conn, err := dialer.DialContext(s.ctx, network, address)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		_ = conn.Close()
		return nil, net.ErrClosed
	}
	c := &socket{Conn: guard(conn), owner: s}
	s.open[c] = struct{}{}
	return c, nil
}

// breakCount returns how many reads from DataNodes have failed since forgetBreaks.
func (s *sockets) breakCount() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.breaks
}

func (s *sockets) forgetBreaks() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.breaks = 0
}

// close ends every connection, and refuses new ones.
func (s *sockets) close() {
	s.cancel()
	s.hangUp()
}

// hangUp ends the streams that the library drops, unclosed, when it moves to another replica.
func (s *sockets) hangUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.open {
		_ = c.Conn.Close()
	}
	clear(s.open)
}

// socket is a connection that bounds each wait, and reports to its owner.
type socket struct {
	net.Conn
	owner *sockets
}

func (c *socket) Read(p []byte) (n int, err error) {
	if err = c.SetReadDeadline(time.Now().Add(c.owner.patience)); err == nil {
		n, err = c.Conn.Read(p)
	}
	if err != nil {
		c.owner.mu.Lock()
		defer c.owner.mu.Unlock()
		c.owner.breaks++
		c.owner.lastBreak = err
	}
	return n, err
}

// Write also renews the deadline of a writer's wait for acknowledgements.
func (c *socket) Write(p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.owner.patience)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

func (c *socket) Close() error {
	c.owner.mu.Lock()
	defer c.owner.mu.Unlock()
	delete(c.owner.open, c)
	return c.Conn.Close()
}
