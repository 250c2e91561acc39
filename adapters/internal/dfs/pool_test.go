package dfs

import (
	"runtime"
	"testing"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/internal/ipc"
)

func TestPool(t *testing.T) {
	address, _ := serveNameNode(t, nil)
	connect := func() (*nameNode, *ipc.Client) {
		conn, err := ipc.Dial(t.Context(), address, ipc.ClientOptions{User: "alice", Protocol: nameNodeProtocol})
		must(t, err)
		return &nameNode{conn: conn}, conn
	}
	clk := clock.NewMock()
	p := newPool(clk)
	alice, bob := poolKey{authority: "nn", user: "alice"}, poolKey{authority: "nn", user: "bob"}
	spare, spareConn := connect()
	busy, busyConn := connect()
	p.put(alice, spare)
	p.put(alice, busy)

	if p.take(bob) != nil {
		t.Fatal("one user got another's connection")
	}
	if p.take(alice) != busy {
		t.Fatal("the latest connection was not the one reused")
	}
	for clk.Add(idleLife); spareConn.Err() == nil; { // the timer's function has a goroutine of its own
		runtime.Gosched()
	}
	if p.take(alice) != nil || busyConn.Err() != nil {
		t.Fatal("expiry should close the idle connection, and only that")
	}

	late, lateConn := connect()
	p.put(alice, busy)
	p.close()
	p.put(alice, late)
	if busyConn.Err() == nil || lateConn.Err() == nil {
		t.Error("a connection outlived the pool")
	}
}
