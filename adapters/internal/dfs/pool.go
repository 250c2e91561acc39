package dfs

import (
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/kerberos"
)

// idleLife is short because the library wakes every second for each client, and a NameNode hangs up soon after.
const idleLife = 10 * time.Second

type poolKey struct {
	authority, user string
	tokens          [sha256.Size]byte
	login           *kerberos.Login
}

type idleClient struct {
	key    poolKey
	client *client
	expiry *clock.Timer
}

// pool keeps connected clients between fetches.
type pool struct {
	clock clock.Clock

	mu     sync.Mutex
	idle   []*idleClient // the most recently used is last
	closed bool
}

func newPool(clk clock.Clock) *pool { return &pool{clock: clk} }

// take returns an idle client, or nil. It prefers the latest, so that spare ones expire.
func (p *pool) take(key poolKey) *client {
	return p.remove(func(idle *idleClient) bool { return idle.key == key })
}

func (p *pool) put(key poolKey, c *client) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		c.close()
		return
	}
	entry := &idleClient{key: key, client: c}
	entry.expiry = p.clock.AfterFunc(idleLife, func() {
		if p.remove(func(idle *idleClient) bool { return idle == entry }) != nil {
			c.close()
		}
	})
	p.idle = append(p.idle, entry)
}

func (p *pool) remove(chosen func(*idleClient) bool) *client {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, idle := range slices.Backward(p.idle) {
		if chosen(idle) {
			idle.expiry.Stop()
			p.idle = slices.Delete(p.idle, i, i+1)
			return idle.client
		}
	}
	return nil
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, idle := range p.idle {
		idle.expiry.Stop()
		idle.client.close()
	}
	p.idle, p.closed = nil, true
}
