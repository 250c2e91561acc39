package fetch_test

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"bobbin/adapters/fetch"
	"bobbin/domain"
)

// silentServer accepts connections and never answers. It calls asked when a request arrives.
func silentServer(t *testing.T, asked func()) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { check(t, listener.Close()) })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				_, _ = io.CopyN(io.Discard, conn, 1)
				asked()
				_, _ = io.Copy(io.Discard, conn)
				_ = conn.Close()
			}()
		}
	}()
	return listener.Addr().String()
}

func hdfsRequest(authority string) fetch.Request {
	return fetch.Request{
		Source:     domain.Source{Scheme: "hdfs", Authority: authority, Path: "/f", Type: domain.File},
		Visibility: domain.Private,
		User:       "alice",
	}
}

func wantCancelled(t *testing.T, got outcome) {
	t.Helper()
	if !errors.Is(got.err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", got.err)
	}
}

func TestCancelEndsTheWaitForANameNode(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	wantCancelled(t, runWith(ctx, t, fetch.Options{Stall: time.Hour}, hdfsRequest(silentServer(t, cancel))))
}

func TestCancelEndsTheWaitForOpen(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	request := requestFor("/f", domain.File)
	request.Open = func(string) (*os.File, error) {
		cancel()
		<-t.Context().Done()
		return nil, os.ErrClosed
	}
	wantCancelled(t, runWith(ctx, t, fetch.Options{Stall: time.Hour}, request))
}

func TestSilentNameNodesFailTheFetch(t *testing.T) {
	first, second := silentServer(t, func() {}), silentServer(t, func() {})
	options := fetch.Options{Stall: 100 * time.Millisecond, Settings: map[string]string{
		"dfs.ha.namenodes.ns": "a,b", "dfs.namenode.rpc-address.ns.a": first, "dfs.namenode.rpc-address.ns.b": second,
	}}
	runWith(t.Context(), t, options, hdfsRequest(first)).wantError(t, "no progress for 100ms", first)
	runWith(t.Context(), t, options, hdfsRequest("ns")).wantError(t, "no progress for 100ms", first, second)
}
