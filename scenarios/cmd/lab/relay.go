package main

import (
	"context"
	"io"
	"net"
	"sync/atomic"
)

// relay stands between a node and the ResourceManager, to see how much a call weighs.
type relay struct {
	address  string
	lastCall atomic.Int64
}

func newRelay(ctx context.Context, manager string) (*relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	r := &relay{address: listener.Addr().String()}
	go func() {
		for node, err := listener.Accept(); err == nil; node, err = listener.Accept() {
			go r.carry(node, manager)
		}
	}()
	return r, nil
}

func (r *relay) carry(node net.Conn, manager string) {
	defer node.Close()
	far, err := net.Dial("tcp", manager)
	if err != nil {
		return
	}
	defer far.Close()
	go func() {
		_, _ = io.Copy(node, far)
		node.Close()
	}()
	_, _ = io.Copy(far, io.TeeReader(node, r))
}

// Write takes one read for one call, as it is for a node at rest.
func (r *relay) Write(call []byte) (int, error) {
	r.lastCall.Store(int64(len(call)))
	return len(call), nil
}
