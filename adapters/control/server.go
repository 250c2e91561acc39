package control

import (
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

	"golang.org/x/sys/unix"

	"bobbin/adapters/internal/pause"
	"bobbin/domain"
	"bobbin/ports"
)

// Sources are where a server's answers come from.
type Sources struct {
	Reporter *Reporter
	Host     ports.Sightings
	Logs     ports.Logs
	// Saved is nil without aggregation.
	Saved ports.SavedLogs
	// Application is [ports.Applications.Application].
	Application func(context.Context, domain.AppID) (ports.Application, error)
}

// Server answers for one node.
type Server struct {
	dir      *os.Root
	sources  Sources
	listener net.Listener
	alive    context.Context
	stop     context.CancelFunc
	busy     sync.WaitGroup
}

// Serve listens in dir, which must be the caller's alone: a socket that is there already is taken for a dead node's.
func Serve(dir *os.Root, sources Sources) (*Server, error) {
	listener, err := listen(dir)
	if err != nil {
		return nil, fmt.Errorf("%s/%s: %w", dir.Name(), socketName, err)
	}
	s := &Server{dir: dir, sources: sources, listener: listener}
	s.alive, s.stop = context.WithCancel(context.Background())
	s.busy.Go(func() { s.accept(s.alive) })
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
	const longestQuestion = 32 << 10 // a log's path may be long
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	context.AfterFunc(ctx, func() { conn.Close() })
	var q question
	var a answer
	var file *os.File
	limited := &io.LimitedReader{R: conn, N: longestQuestion}
	err := json.NewDecoder(limited).Decode(&q)
	if err == nil {
		a, file, err = s.answer(ctx, &q)
	} else if limited.N == 0 {
		err = fmt.Errorf("the question is longer than %d bytes", longestQuestion)
	}
	if err != nil {
		a = answer{Err: err.Error()}
	}
	if file != nil { // beside a space, which JSON passes over
		defer file.Close()
		_, _, _ = conn.(*net.UnixConn).WriteMsgUnix([]byte(" "), unix.UnixRights(int(file.Fd())), nil)
	}
	_ = json.NewEncoder(conn).Encode(a) // a client that has gone needs no answer
}

func (s *Server) answer(ctx context.Context, q *question) (a answer, file *os.File, err error) {
	switch reporter := s.sources.Reporter; {
	case q.Search != nil:
		a.Matches, err = reporter.Find(ctx, *q.Search)
	case q.Finished != nil:
		a.Finished, err = reporter.Finished(ctx, *q.Finished)
	case q.ListLogs != nil:
		a.Logs, err = s.listLogs(ctx, *q.ListLogs)
	case q.OpenLog != nil:
		file, err = s.openLog(ctx, *q.OpenLog)
	default:
		if a.Report, err = reporter.Report(ctx, q.Subject); q.Sight && err == nil {
			a.Sightings, err = s.sources.Host.Sight(ctx, onHost(&a.Report, q.Subject))
		}
	}
	return a, file, err
}

// onHost returns those of a subject's containers that may have processes.
func onHost(report *Report, subject domain.Subject) (all []domain.Placement) {
	for _, c := range report.Inventory.Containers {
		if Covers(subject, c.ID) && c.State >= domain.ContainerLaunching && !c.Complete {
			all = append(all, domain.Placement{Container: c.ID, Tenant: c.Tenant})
		}
	}
	return all
}

// Close hangs up on all clients, and removes the socket.
func (s *Server) Close() {
	s.stop()
	s.listener.Close()
	s.busy.Wait()
	_ = s.dir.Remove(socketName) // one that stays is only stale
}
