package ipc

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"bobbin/adapters/internal/pause"

	"google.golang.org/protobuf/proto"
)

// acceptPause gives a process that is out of descriptors time to close some.
const acceptPause = 100 * time.Millisecond

// Method answers one kind of call. Make one with [Handle].
type Method func(ctx context.Context, caller Caller, argument frame) (proto.Message, error)

// Handle makes a method of a function, which must return soon after its context ends.
// If it fails with a [*RemoteError], the client sees that class, and otherwise an IOException.
func Handle[T any, Request interface {
	*T
	proto.Message
}, Response proto.Message](handler func(context.Context, Caller, Request) (Response, error)) Method {
	return func(ctx context.Context, caller Caller, argument frame) (proto.Message, error) {
		request := Request(new(T))
		if err := argument.checkFields(request.ProtoReflect().Descriptor()); err != nil {
			return nil, err
		}
		if err := argument.next(request); err != nil {
			return nil, err
		}
		return handler(ctx, caller, request)
	}
}

// ServerOptions say what a server offers, and to whom.
type ServerOptions struct {
	Protocol Protocol
	Methods  map[string]Method
	// Mechanisms are offered in this order.
	Mechanisms []ServerMechanism
	// AllowSimple admits clients that do not authenticate, as whoever they claim to be.
	AllowSimple bool
	Log         *slog.Logger
}

// Server answers the calls of one protocol.
type Server struct {
	options ServerOptions
	limiter *connLimiter

	open  context.Context
	close context.CancelFunc

	mu    sync.Mutex // orders the start of a task against Close
	tasks sync.WaitGroup
}

// NewServer returns a server that is not listening yet.
func NewServer(options ServerOptions) *Server {
	s := &Server{options: options, limiter: newConnLimiter()}
	s.open, s.close = context.WithCancel(context.Background())
	return s
}

// Serve takes over the listener and serves its connections. It returns nil after [Server.Close].
func (s *Server) Serve(listener net.Listener) error {
	started := s.start(func() {
		<-s.open.Done()
		_ = listener.Close()
	})
	if !started {
		_ = listener.Close()
		return nil
	}
	for s.open.Err() == nil {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			s.welcome(conn)
		case s.open.Err() != nil: // Close has closed the listener
		case errors.Is(err, net.ErrClosed):
			return fmt.Errorf("accept RPC connections: %w", err)
		default:
			s.options.Log.Warn("cannot accept an RPC connection", "error", err)
			pause.For(s.open, acceptPause)
		}
	}
	return nil
}

func (s *Server) welcome(conn net.Conn) {
	place := s.limiter.enter(conn)
	if !s.start(func() { s.serveConn(conn, place) }) {
		_ = conn.Close()
	}
}

// Close ends every listener, connection and call, and waits for them.
func (s *Server) Close() {
	s.mu.Lock()
	s.close()
	s.mu.Unlock()
	s.tasks.Wait()
}

// start runs a task that Close waits for, unless the server is closed.
func (s *Server) start(task func()) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open.Err() != nil {
		return false
	}
	s.tasks.Go(task)
	return true
}
