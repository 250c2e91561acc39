package httpd

import (
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// pipes is a listener in memory, so that the tests run on their own clock.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }

func (p pipes) dial(request string) net.Conn {
	near, far := net.Pipe()
	p <- far
	_, _ = io.WriteString(near, request) // the reading that follows fails too
	return near
}

const request = "GET / HTTP/1.1\r\nHost: node\r\n\r\n"

func serve(t *testing.T, places int, handler http.HandlerFunc) pipes {
	listener, server := make(pipes), New(handler, places, time.Minute, slog.New(slog.DiscardHandler))
	go func() {
		if err := server.Serve(listener, nil); err != nil {
			t.Error(err)
		}
	}()
	t.Cleanup(server.Close)
	return listener
}

func TestASilentClientLosesItsPlaceToTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener, begin := serve(t, 1, func(http.ResponseWriter, *http.Request) {}), time.Now()
		go func(silent net.Conn) { _, _ = io.Copy(io.Discard, silent) }(listener.dial("GET / HTTP/1.1\r\n"))
		next := listener.dial(request)
		if waited := time.Since(begin); waited < requestPatience || waited > requestPatience+time.Second {
			t.Errorf("the next client waited for %s", waited)
		}
		if answer, err := io.ReadAll(next); err != nil || len(answer) == 0 {
			t.Errorf("until its connection had been idle, it got %q: %v", answer, err)
		}
	})
}

func TestASlowReaderIsServedAndAStalledOneIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		piece, failure := make([]byte, 1<<16), make(chan error, 1)
		client := serve(t, 1, func(w http.ResponseWriter, _ *http.Request) {
			var err error
			for err == nil {
				Patient(w)
				_, err = w.Write(piece)
			}
			failure <- err
		}).dial(request)
		for range 5 {
			<-time.After(writePatience / 3)
			if _, err := io.CopyN(io.Discard, client, int64(len(piece))); err != nil {
				t.Fatal(err)
			}
		}
		if timeout, ok := errors.AsType[net.Error](<-failure); !ok || !timeout.Timeout() {
			t.Errorf("the answer to a client that stopped reading ends with %v", timeout)
		}
	})
}

func TestEndlessHeadersAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := serve(t, 1, func(http.ResponseWriter, *http.Request) { t.Error("it was served") }).dial("GET / HTTP/1.1\r\n")
		go func() { _, _ = io.WriteString(client, "Long: "+strings.Repeat("x", 2*maxHeader)) }()
		if answer, _ := io.ReadAll(client); !strings.HasPrefix(string(answer), "HTTP/1.1 431") {
			t.Errorf("got %q", answer)
		}
	})
}
