package dfs

import (
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/kerberos"
)

// idleLife is short because a NameNode hangs up soon after.
const idleLife = 10 * time.Second

type poolKey struct {
	authority, user string
	tokens          [sha256.Size]byte
	login           *kerberos.Login
}

type idleConn struct {
	key    poolKey
	conn   *nameNode
	expiry *clock.Timer
}

// pool keeps connections to NameNodes between sessions.
type pool struct {
	clock clock.Clock

	mu     sync.Mutex
	idle   []*idleConn // the most recently used is last
	closed bool
}

func newPool(clk clock.Clock) *pool { return &pool{clock: clk} }

// take returns an idle connection, or nil. It prefers the latest, so that spare ones expire.
func (p *pool) take(key poolKey) *nameNode {
	return p.remove(func(idle *idleConn) bool { return idle.key == key })
}

func (p *pool) put(key poolKey, c *nameNode) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		c.hangUp()
		return
	}
	entry := &idleConn{key: key, conn: c}
	entry.expiry = p.clock.AfterFunc(idleLife, func() {
		if p.remove(func(idle *idleConn) bool { return idle == entry }) != nil {
			c.hangUp()
		}
	})
	p.idle = append(p.idle, entry)
}

func (p *pool) remove(chosen func(*idleConn) bool) *nameNode {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, idle := range slices.Backward(p.idle) {
		if chosen(idle) {
			idle.expiry.Stop()
			p.idle = slices.Delete(p.idle, i, i+1)
			return idle.conn
		}
	}
	return nil
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, idle := range p.idle {
		idle.expiry.Stop()
		idle.conn.hangUp()
	}
	p.idle, p.closed = nil, true
}
