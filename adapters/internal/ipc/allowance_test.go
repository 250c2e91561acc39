package ipc

import (
	"encoding/binary"
	"net"
	"strings"
	"testing"
	"testing/synctest"

	"bobbin/adapters/internal/sasl"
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

func TestALongContextWaitsForItsCallersTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, sent := newFixture(sasl.Privacy), make(chan error, 2)
		defer f.Close()
		for range cap(sent) {
			near, far := net.Pipe()
			defer near.Close()
			f.welcome(far)
			l := newLink(near, clientID{})
			must(t, l.write(preambleFor(authSASL)))
			_, err := logIn(l, ClientOptions{Mechanism: aliceToken(sasl.Privacy)})
			must(t, err)
			go func() {
				_, err := near.Write(append(binary.BigEndian.AppendUint32(nil, maxRequest), make([]byte, 2*maxHandshake)...))
				sent <- err
			}()
		}
		if synctest.Wait(); len(sent) != 1 {
			t.Errorf("%d long frames were read at once", len(sent))
		}
	})
}

func TestAStrangersContextIsShort(t *testing.T) {
	near, far := net.Pipe()
	defer near.Close()
	f := newFixture()
	defer f.Close()
	f.welcome(far)
	l := newLink(near, clientID{})
	must(t, l.write(binary.BigEndian.AppendUint32(preambleFor(authNone), maxHandshake+1)))
	if refusal, err := l.receive(); err != nil || !strings.Contains(string(refusal), "exceeds the limit") {
		t.Errorf("got %q, with %v", refusal, err)
	}
}
