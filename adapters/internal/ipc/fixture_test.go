package ipc

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"bobbin/adapters/internal/sasl"
)

type text = wrapperspb.StringValue

var testProtocol = Protocol{Name: "test.Protocol", Version: 1}

// fixture is a server on loopback. Its method "hold" announces itself on held, and waits for release.
type fixture struct {
	*Server
	address string
	held    chan context.Context
	release chan struct{}
}

func newFixture(levels ...sasl.Protection) *fixture {
	f := &fixture{held: make(chan context.Context, 4*maxCalls), release: make(chan struct{})}
	f.Server = NewServer(ServerOptions{
		Protocol:    testProtocol,
		Mechanisms:  []ServerMechanism{TokenVerifier{Protection: levels, Lookup: lookUpAlice}},
		AllowSimple: len(levels) == 0,
		Log:         slog.New(slog.DiscardHandler),
		Methods: map[string]Method{
			"echo": Handle(func(_ context.Context, _ Caller, request *text) (*text, error) { return request, nil }),
			"whoami": Handle(func(_ context.Context, caller Caller, _ *text) (*text, error) {
				return wrapperspb.String(caller.User + "/" + string(caller.TokenIdentifier)), nil
			}),
			"throw": Handle(func(_ context.Context, _ Caller, class *text) (*text, error) {
				if class.GetValue() == "" {
					return nil, errors.New("plain \xff")
				}
				return nil, &RemoteError{Class: class.GetValue(), Message: "thrown"}
			}),
			"panic": Handle(func(context.Context, Caller, *text) (*text, error) { panic("bug") }),
			"hold":  Handle(f.hold),
		},
	})
	return f
}

func (f *fixture) hold(ctx context.Context, _ Caller, request *text) (*text, error) {
	f.held <- ctx
	select {
	case <-f.release:
		return request, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func lookUpAlice(identifier []byte) (user string, password []byte, err error) {
	if string(identifier) != "ticket" {
		return "", nil, &RemoteError{Class: "test.InvalidToken", Message: "unknown token"}
	}
	return "alice", []byte("wonder"), nil
}

func aliceToken(levels ...sasl.Protection) Token {
	return Token{Identifier: []byte("ticket"), Password: []byte("wonder"), Protection: levels}
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

func (f *fixture) serve(t *testing.T) *fixture { return f.serveOn(t, listen(t)) }

func (f *fixture) serveOn(t *testing.T, listener net.Listener) *fixture {
	f.address = listener.Addr().String()
	served := make(chan error, 1)
	go func() { served <- f.Serve(listener) }()
	t.Cleanup(func() {
		f.Close()
		if err := <-served; err != nil {
			t.Errorf("Serve: %v", err)
		}
	})
	return f
}

func (f *fixture) dial(t *testing.T, options ClientOptions) *Client {
	t.Helper()
	if options.Protocol == (Protocol{}) {
		options.Protocol = testProtocol
	}
	client, err := Dial(t.Context(), f.address, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

// connect returns a connection on which the test writes what it likes.
func (f *fixture) connect(t *testing.T) *link {
	t.Helper()
	conn, err := net.Dial("tcp", f.address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return newLink(conn, clientID{})
}

func call(ctx context.Context, client *Client, method, argument string) (string, error) {
	response := &text{}
	err := client.Call(ctx, method, wrapperspb.String(argument), response)
	return response.GetValue(), err
}

func callLater(ctx context.Context, client *Client, method string) <-chan error {
	result := make(chan error, 1)
	go func() {
		_, err := call(ctx, client, method, "")
		result <- err
	}()
	return result
}

func wantEcho(t *testing.T, client *Client, argument string) {
	t.Helper()
	if got, err := call(t.Context(), client, "echo", argument); err != nil || got != argument {
		t.Errorf("echo of %.20q = %.20q, %v", argument, got, err)
	}
}

func wantException(t *testing.T, err error, class, cause string) {
	t.Helper()
	if e, ok := errors.AsType[*RemoteError](err); !ok || e.Class != class || !strings.Contains(e.Message, cause) {
		t.Errorf("got %v, want %s: ...%s...", err, class, cause)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
