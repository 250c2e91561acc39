package shuffle

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"sync"
	"syscall"

	"bobbin/adapters/internal/httpd"
	"bobbin/ports"
)

const (
	bufferSize = 256 << 10
	// leastForSendfile is where it gets cheaper than a copy that shares its write with other partitions.
	leastForSendfile = 32 << 10
)

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// part is one map's share of an answer.
type part struct {
	output ports.MapOutput
	header []byte
	partition
}

func (s *Server) plan(ctx context.Context, f fetch) (parts []part, length int64, _ error) {
	for _, attempt := range f.maps {
		p := part{output: ports.MapOutput{App: f.app, Tenant: f.tenant, Map: attempt}}
		x, err := s.indexes.get(ctx, s.files, p.output)
		if err != nil {
			return nil, 0, err
		}
		if f.reducer >= x.reducers() {
			return nil, 0, fmt.Errorf("%s has output for %d reducers, and none for number %d", attempt, x.reducers(), f.reducer)
		}
		p.partition = x.partition(f.reducer)
		p.header = appendHeader(nil, attempt, p.partition, f.reducer)
		if length += int64(len(p.header)) + p.stored; length < 0 {
			return nil, 0, errors.New("the partitions are too long for one answer")
		}
		parts = append(parts, p)
	}
	return parts, length, nil
}

// send returns an error only if the reducer can still be told of it. Otherwise it cuts the connection.
func (s *Server) send(w http.ResponseWriter, r *http.Request, f fetch) error {
	parts, length, err := s.plan(r.Context(), f)
	if err != nil {
		return err
	}
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	if length > bufferSize {
		defer httpd.Cork(r)()
	}
	sendfile := r.TLS == nil && !s.options.AvoidSendfile
	out := &answer{w: w, pending: buffer[:0], sendfile: sendfile, begin: func() { s.accept(w, f, length) }}
	for _, p := range parts {
		if err = s.sendPart(r.Context(), out, p); err != nil {
			break
		}
	}
	if err == nil {
		err = out.flush()
	}
	if err != nil && out.begin == nil {
		if !isHangUp(err) {
			s.log.Warn("a shuffle answer was cut short", "to", r.RemoteAddr, "cause", err)
		}
		panic(http.ErrAbortHandler)
	}
	return err
}

func (s *Server) sendPart(ctx context.Context, out *answer, p part) error {
	file, err := s.files.open(ctx, p.output)
	if err == nil {
		defer file.release()
		if err = out.add(file.File, p); err == nil || isHangUp(err) {
			return err
		}
		s.files.drop(p.output, file)
	}
	s.indexes.forget(p.output) // so that a second try learns the cause before any data is sent
	return fmt.Errorf("the output of %s: %w", p.output.Map, err)
}

// isHangUp recognises what reducers do as a matter of course, whenever their memory is full.
func isHangUp(err error) bool {
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET)
}

func (s *Server) accept(w http.ResponseWriter, f fetch, length int64) {
	header := w.Header()
	header["ReplyHash"] = []string{f.replyHash}
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Length", strconv.FormatInt(length, 10))
	if f.keepAlive || s.options.KeepAlive {
		header.Set("Connection", "keep-alive")
		header.Set("Keep-Alive", fmt.Sprintf("timeout=%.0f", s.options.IdleTimeout.Seconds()))
	}
}

// answer gathers small partitions into few writes.
type answer struct {
	w        http.ResponseWriter
	pending  []byte
	sendfile bool
	// begin sets the headers of a success. It is nil once they have gone out.
	begin func()
}

func (a *answer) add(file *os.File, p part) error {
	if len(p.header) >= cap(a.pending)-len(a.pending) {
		if err := a.flush(); err != nil {
			return err
		}
	}
	a.pending = append(a.pending, p.header...)
	if !a.sendfile || p.stored < leastForSendfile {
		return a.copy(file, p.partition)
	}
	if err := a.flush(); err != nil {
		return err
	}
	return httpd.SendFile(a.w, file, p.offset, p.stored)
}

func (a *answer) copy(file *os.File, p partition) error {
	for p.stored > 0 {
		used := len(a.pending)
		n, err := file.ReadAt(a.pending[used:used+int(min(p.stored, int64(cap(a.pending)-used)))], p.offset)
		a.pending, p.offset, p.stored = a.pending[:used+n], p.offset+int64(n), p.stored-int64(n)
		if err == nil && len(a.pending) == cap(a.pending) {
			err = a.flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *answer) flush() error {
	if a.begin != nil {
		a.begin()
		a.begin = nil
	}
	httpd.Patient(a.w)
	_, err := a.w.Write(a.pending)
	a.pending = a.pending[:0]
	return err
}
