package ipc

import (
	"encoding/binary"
	"net"
	"strings"
	"testing"
	"testing/synctest"
)

func (f *fixture) pipeAs(t *testing.T, user string) *link {
	near, far := net.Pipe()
	f.welcome(far)
	l := newLink(near, clientID{})
	must(t, greet(l, clientID{}, ClientOptions{User: user}))
	l.limit = maxResponse
	return l
}

func TestACallerSendsOneLongFrameAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, long := newFixture(), strings.Repeat("x", 2*maxHandshake)
		defer f.Close()
		stalled := f.pipeAs(t, "alice")
		must(t, stalled.write(append(binary.BigEndian.AppendUint32(nil, maxRequest), long...)))
		alice, short := startClient(f.pipeAs(t, "alice"), clientID{}, testProtocol), startClient(f.pipeAs(t, "alice"), clientID{}, testProtocol)
		bob := startClient(f.pipeAs(t, "bob"), clientID{}, testProtocol)
		defer alice.Close()
		defer short.Close()
		defer bob.Close()
		answered := make(chan error, 1)
		go func() {
			_, err := call(t.Context(), alice, "echo", long)
			answered <- err
		}()
		wantEcho(t, short, "short")
		wantEcho(t, bob, long)
		if synctest.Wait(); len(answered) > 0 {
			t.Error("two long frames were read at once")
		}
		must(t, stalled.conn.Close())
		must(t, <-answered)
		wantEcho(t, short, long)
	})
}
