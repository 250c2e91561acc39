package control

import (
	"bobbin/adapters/internal/pause"

	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"sync"
	"time"
)

// Server answers for one node.
type Server struct {
	dir      *os.Root
	reporter *Reporter
	listener net.Listener
	stop     context.CancelFunc
	busy     sync.WaitGroup
}

// Serve listens in dir, which must be the caller's alone: a socket that is there already is taken for a dead node's.
func Serve(dir *os.Root, reporter *Reporter) (*Server, error) {
	listener, err := listen(dir)
	if err != nil {
		return nil, fmt.Errorf("%s/%s: %w", dir.Name(), socketName, err)
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{dir: dir, reporter: reporter, listener: listener, stop: stop}
	s.busy.Go(func() { s.accept(ctx) })
	return s, nil
}

func listen(dir *os.Root) (net.Listener, error) {
	if err := dir.Remove(socketName); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	parent, err := dir.Open(".")
	if err != nil {
		return nil, err
	}
	defer parent.Close()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: shortPath(parent) + "/" + socketName})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false) // by then its path would mean something else
	if err := dir.Chmod(socketName, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func (s *Server) accept(ctx context.Context) {
	for ctx.Err() == nil {
		if conn, err := s.listener.Accept(); err == nil {
			s.busy.Go(func() { s.converse(ctx, conn) })
			continue
		}
		pause.For(ctx, time.Second) // a lack of descriptors passes
	}
}

func (s *Server) converse(ctx context.Context, conn net.Conn) {
	const longestQuestion = 4096
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	context.AfterFunc(ctx, func() { conn.Close() })
	var q question
	var a answer
	limited := &io.LimitedReader{R: conn, N: longestQuestion}
	err := json.NewDecoder(limited).Decode(&q)
	if err == nil {
		a.Report, err = s.reporter.Report(ctx, q.Subject)
	} else if limited.N == 0 {
		err = fmt.Errorf("the question is longer than %d bytes", longestQuestion)
	}
	if err != nil {
		a = answer{Err: err.Error()}
	}
	_ = json.NewEncoder(conn).Encode(a) // a client that has gone needs no answer
}

// Close hangs up on all clients, and removes the socket.
func (s *Server) Close() {
	s.stop()
	s.listener.Close()
	s.busy.Wait()
	_ = s.dir.Remove(socketName) // one that stays is only stale
}
