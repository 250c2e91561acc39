package ipc

import (
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// inBubble serves one connection on fake time. The bubble fails the test if Close leaves a goroutine behind.
func inBubble(t *testing.T, test func(*testing.T, *fixture, *link)) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture()
		near, far := net.Pipe()
		f.welcome(far)
		defer f.Close()
		test(t, f, newLink(near, clientID{}))
	})
}

func wantHangUpAfter(t *testing.T, l *link, want time.Duration) {
	t.Helper()
	began := time.Now()
	if _, err := l.receive(); !errors.Is(err, io.EOF) || time.Since(began) != want {
		t.Errorf("%v after %v, want EOF after %v", err, time.Since(began), want)
	}
}

func TestAStalledHandshakeIsDropped(t *testing.T) {
	inBubble(t, func(t *testing.T, _ *fixture, l *link) {
		must(t, l.write(append(preamble(authSASL), 0, 0, 1)))
		wantHangUpAfter(t, l, handshakeTimeout)
	})
}

func TestAConnectionIsIdleOnlyWithoutCalls(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture, l *link) {
		must(t, greet(l, clientID{}, ClientOptions{}))
		must(t, l.write(callFrame(t, nil, 5, "hold")))
		time.AfterFunc(3*idleTimeout, func() { close(f.release) })
		if header := receiveHeader(t, l); header.GetCallId() != 5 {
			t.Errorf("answer: %v", header)
		}
		wantHangUpAfter(t, l, idleTimeout)
	})
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture, l *link) {
		must(t, greet(l, clientID{}, ClientOptions{}))
		must(t, l.write(callFrame(t, callFrame(t, nil, 1, "hold"), 2, "echo")))
		began := time.Now()
		<-(<-f.held).Done()
		if waited := time.Since(began); waited != writeTimeout {
			t.Errorf("dropped after %v", waited)
		}
	})
}

func TestCallsInFlightAreBoundedByNumberAndSize(t *testing.T) {
	for size, limit := range map[int]int{0: maxCalls, maxRequest / 3: 2} {
		inBubble(t, func(t *testing.T, f *fixture, l *link) {
			must(t, greet(l, clientID{}, ClientOptions{}))
			client := startClient(l, clientID{}, testProtocol)
			defer client.Close()
			results := make(chan error, limit+2)
			for range cap(results) {
				go func() {
					_, err := call(t.Context(), client, "hold", strings.Repeat("x", size))
					results <- err
				}()
			}
			synctest.Wait()
			if len(f.held) != limit {
				t.Errorf("%d calls of %d bytes in flight, want %d", len(f.held), size, limit)
			}
			close(f.release)
			for range cap(results) {
				must(t, <-results)
			}
		})
	}
}
