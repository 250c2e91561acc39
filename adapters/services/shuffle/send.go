package shuffle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"bobbin/adapters/internal/httpd"
	"bobbin/adapters/internal/writable"
)

const (
	bufferSize = 256 << 10
	// leastForSendfile is where it gets cheaper than a copy that shares its write with other partitions.
	leastForSendfile = 32 << 10
)

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// part is one map's share of an answer.
type part struct {
	attempt string
	// records are those of the fetch's reducers. Many are not kept until their turn, since a request could pin gigabytes.
	records index
}

const mostRecordsKept = 64

func (s *Server) plan(ctx context.Context, f fetch) (parts []part, length int64, _ error) {
	var header []byte
	for _, attempt := range f.maps {
		records, err := s.records(ctx, f, attempt)
		if err != nil {
			return nil, 0, err
		}
		length += int64(len(s.appendCount(header[:0], records.reducers())))
		for i := range records.reducers() {
			p := records.partition(i)
			header = appendHeader(header[:0], attempt, p, f.first+i)
			if length += int64(len(header)) + p.stored; length < 0 {
				return nil, 0, errors.New("the partitions are too long for one answer")
			}
		}
		if records.reducers() > mostRecordsKept {
			records = nil
		}
		parts = append(parts, part{attempt: attempt, records: slices.Clone(records)})
	}
	return parts, length, nil
}

func (s *Server) records(ctx context.Context, f fetch, attempt string) (index, error) {
	x, err := s.index(ctx, f.output(attempt))
	if err == nil && f.last >= x.reducers() {
		err = fmt.Errorf("%s has output for %d reducers, and none for number %d", attempt, x.reducers(), f.last)
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return x[f.first*recordSize : (f.last+1)*recordSize], nil
}

// appendCount writes how many headers follow, which only Tez reads.
func (s *Server) appendCount(out []byte, headers int) []byte {
	if !s.options.Tez {
		return out
	}
	return writable.AppendNumber(out, int64(headers))
}

// sendLoss tells Tez that an output is gone for good, so that its master runs the map again without waiting for more failures.
func (s *Server) sendLoss(w http.ResponseWriter, f fetch, cause error) {
	s.node.Log.Warn("a shuffle request failed", "application", f.app.String(), "cause", fmt.Sprintf("%.500s", cause))
	const minusOne = 0xff
	body := s.appendCount(nil, 1)
	body = append(writable.AppendField(body, fmt.Sprintf("DISK_ERROR_EXCEPTION: %.200s", cause)), minusOne, minusOne, minusOne)
	s.accept(w, f, int64(len(body)))
	w.Header().Set("Connection", "close")
	_, _ = w.Write(body) // the reducer counts a failure either way
}

// send returns an error only if the reducer can still be told of it. Otherwise it cuts the connection.
func (s *Server) send(w http.ResponseWriter, r *http.Request, f fetch) error {
	parts, length, err := s.plan(r.Context(), f)
	if s.options.Tez && errors.Is(err, fs.ErrNotExist) && (f.keepAlive || s.options.KeepAlive) {
		s.sendLoss(w, f, err)
		return nil
	} else if err != nil {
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
		if err = s.sendPart(r.Context(), out, f, p); err != nil {
			break
		}
	}
	if err == nil {
		err = out.flush()
	}
	if err != nil && out.begin == nil {
		if !isHangUp(err) {
			s.node.Log.Warn("a shuffle answer was cut short", "to", r.RemoteAddr, "cause", err)
		}
		panic(http.ErrAbortHandler)
	}
	return err
}

func (s *Server) sendPart(ctx context.Context, out *answer, f fetch, p part) (err error) {
	if p.records == nil {
		if p.records, err = s.records(ctx, f, p.attempt); err != nil {
			return err
		}
	}
	output := f.output(p.attempt)
	file, err := s.files.Open(ctx, output)
	if err == nil {
		defer file.Release()
		if err = s.writePart(out, file.File, f.first, p); err == nil || isHangUp(err) {
			return err
		}
		s.files.Drop(output, file)
	}
	s.indexes.Forget(output) // so that a second try learns the cause before any data is sent
	return fmt.Errorf("the output of %s: %w", p.attempt, err)
}

// writePart writes all headers, and then the data. Partitions that lie next to each other go as one.
func (s *Server) writePart(out *answer, file *os.File, first int, p part) error {
	count := p.records.reducers()
	for i := range count {
		if err := out.reserve(len(p.attempt) + mostHeaderNumbers); err != nil {
			return err
		}
		if i == 0 {
			out.pending = s.appendCount(out.pending, count)
		}
		out.pending = appendHeader(out.pending, p.attempt, p.records.partition(i), first+i)
	}
	run := p.records.partition(0)
	for i := 1; i < count; i++ {
		next := p.records.partition(i)
		if next.offset == run.offset+run.stored {
			run.stored += next.stored
			continue
		}
		if err := out.add(file, run); err != nil {
			return err
		}
		run = next
	}
	return out.add(file, run)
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

// reserve makes room for so many bytes, and one more.
func (a *answer) reserve(bytes int) error {
	if bytes >= cap(a.pending)-len(a.pending) {
		return a.flush()
	}
	return nil
}

func (a *answer) add(file *os.File, p partition) error {
	if !a.sendfile || p.stored < leastForSendfile {
		return a.copy(file, p)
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
