package httpd

import (
	"context"
	"net"
	"net/http"
	"sync"
)

// listener accepts a connection only when there is a place for it. Until then it waits in the kernel's queue.
type listener struct {
	net.Listener
	places chan struct{}
	closed chan struct{}
	once   sync.Once
}

func newListener(inner net.Listener, places chan struct{}) *listener {
	return &listener{Listener: inner, places: places, closed: make(chan struct{})}
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case l.places <- struct{}{}:
	case <-l.closed:
		return nil, net.ErrClosed
	}
	leave := func() { <-l.places }
	accepted, err := l.Listener.Accept()
	if err != nil {
		leave()
		return nil, err
	}
	return &conn{Conn: accepted, leave: []func(){leave}}, nil
}

func (l *listener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return l.Listener.Close()
}

type connKey struct{}

type conn struct {
	net.Conn
	mutex sync.Mutex
	// leave gives up the connection's places. It is nil once that is closed.
	leave    []func()
	admitted bool
}

func connOf(r *http.Request) *conn { return r.Context().Value(connKey{}).(*conn) }

func (c *conn) Close() error {
	c.mutex.Lock()
	for _, leave := range c.leave {
		leave()
	}
	c.leave = nil
	c.mutex.Unlock()
	return c.Conn.Close()
}

// Quota bounds how many connections are served. A nil one has no bound.
type Quota chan struct{}

// Await is like Admit, and waits its turn until ctx ends.
func (q Quota) Await(ctx context.Context, r *http.Request) bool {
	if q.Admit(r) {
		return true
	}
	select {
	case q <- struct{}{}:
	case <-ctx.Done():
		return false
	}
	c := connOf(r)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.leave == nil {
		<-q
		return false
	}
	c.admitted, c.leave = true, append(c.leave, func() { <-q })
	return true
}

// Admit reports whether a request's connection has a place, or gets one. It keeps that until it is closed.
func (q Quota) Admit(r *http.Request) bool {
	if q == nil {
		return true
	}
	c := connOf(r)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.admitted && c.leave != nil {
		select {
		case q <- struct{}{}:
			c.admitted, c.leave = true, append(c.leave, func() { <-q })
		default:
		}
	}
	return c.admitted
}
