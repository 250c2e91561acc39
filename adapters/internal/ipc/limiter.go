package ipc

import (
	"container/list"
	"fmt"
	"net"
	"sync"

	"bobbin/adapters/internal/descriptors"
)

// mostStrangers, with [maxHandshake], bounds the memory that can be taken without credentials.
const mostStrangers = 1024

// connLimiter bounds a server's connections. A stranger is one whose handshake has not ended. That takes a real
// client milliseconds, so when there are too many the oldest is dropped, and a crowd keeps nobody out.
type connLimiter struct {
	mostStrangers, mostClients, mostPerCaller int

	mu        sync.Mutex
	strangers list.List // of net.Conn, the oldest first
	clients   int
	callers   map[string]*allowance
}

func newConnLimiter() *connLimiter {
	share := descriptors.Share()
	return &connLimiter{mostStrangers: min(share, mostStrangers), mostClients: share, mostPerCaller: min(share/2, mostPerCaller), callers: map[string]*allowance{}}
}

// slot is one connection's place.
type slot struct {
	limiter   *connLimiter
	stranger  *list.Element // nil once it is a client
	caller    string
	allowance *allowance
}

func (l *connLimiter) enter(conn net.Conn) *slot {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.strangers.Len() >= l.mostStrangers {
		_ = l.strangers.Remove(l.strangers.Front()).(net.Conn).Close()
	}
	return &slot{limiter: l, stranger: l.strangers.PushBack(conn)}
}

// stay makes a stranger a client, if there is room for one.
func (s *slot) stay(caller string) error {
	l := s.limiter
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.clients >= l.mostClients {
		return fmt.Errorf("this server has %d clients already, which is an eighth of its limit of open files", l.clients)
	}
	shared := l.callers[caller]
	if shared == nil {
		shared = newAllowance()
	} else if shared.connections >= l.mostPerCaller {
		return fmt.Errorf("%.200q has %d connections to this server already", caller, shared.connections)
	}
	l.strangers.Remove(s.stranger)
	s.stranger, s.caller, s.allowance = nil, caller, shared
	l.callers[caller] = shared
	l.clients++
	shared.connections++
	return nil
}

func (s *slot) leave() {
	l := s.limiter
	l.mu.Lock()
	defer l.mu.Unlock()
	if s.stranger != nil {
		l.strangers.Remove(s.stranger) // which does nothing if it was dropped
		return
	}
	l.clients--
	s.allowance.connections--
	if s.allowance.connections == 0 {
		delete(l.callers, s.caller)
	}
}
