package dfs

import (
	"testing"
	"time"

	"github.com/benbjohnson/clock"
)

func TestPool(t *testing.T) {
	clk := clock.NewMock()
	p := newPool(clk)
	alice, bob := poolKey{authority: "nn", user: "alice"}, poolKey{authority: "nn", user: "bob"}
	spare, busy := newClient(route{stall: time.Minute}, transferRules{}), newClient(route{stall: time.Minute}, transferRules{})
	isClosed := func(c *client) bool { return c.sockets.ctx.Err() != nil }
	p.put(alice, spare)
	p.put(alice, busy)

	if p.take(bob) != nil {
		t.Fatal("one user got another's client")
	}
	if p.take(alice) != busy {
		t.Fatal("the latest client was not the one reused")
	}
	clk.Add(idleLife)
	<-spare.sockets.ctx.Done()
	if p.take(alice) != nil || isClosed(busy) {
		t.Fatal("expiry should close the idle client, and only that")
	}

	late := newClient(route{stall: time.Minute}, transferRules{})
	p.put(alice, busy)
	p.close()
	p.put(alice, late)
	if !isClosed(busy) || !isClosed(late) {
		t.Error("a client outlived the pool")
	}
}
