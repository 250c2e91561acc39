package archive

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"bobbin/adapters/fetch/internal/tree"
)

// A tar is never read twice before it has taken these fractions of the limits.
const (
	entriesShare   = 400
	bytesShare     = 128
	usualExpansion = 20
)

// scout spares the disk a tar that is beyond the limits. A tar has no index, so
// once one looks bound to pass them, its headers are read through first.
type scout struct {
	w  *tree.Writer
	in Input

	consumed       atomic.Int64
	entries, bytes int64
	done           bool
}

// Read passes the archive on, to learn how far along it is.
func (s *scout) Read(p []byte) (int, error) {
	n, err := s.in.Content.Read(p)
	s.consumed.Add(int64(n))
	return n, err
}

// note is called before each entry is written.
func (s *scout) note(header *tar.Header) error {
	if err := s.w.CheckRoom(0, header.Size); err != nil {
		return fmt.Errorf("%.300q: %w", header.Name, err)
	}
	written := s.entries
	s.entries, s.bytes = s.entries+1, s.bytes+header.Size
	if s.done || !s.suspicious() {
		return nil
	}
	s.done = true
	err := s.in.Again(func(content io.Reader) error { return s.survey(content, written) })
	if errors.Is(err, tree.ErrTooLarge) {
		return err
	}
	return nil // any other fault is for the unpacking to meet
}

func (s *scout) suspicious() bool {
	consumed, limits := s.consumed.Load(), s.w.Limits()
	if s.bytes > limits.Bytes/bytesShare && s.bytes/usualExpansion > max(s.in.Size, consumed) {
		return true
	}
	if s.entries < limits.Entries/entriesShare || s.in.Size < 0 {
		return false
	}
	toCome := float64(s.entries) * float64(s.in.Size-consumed) / float64(consumed)
	return float64(s.entries)+toCome > float64(limits.Entries)
}

// survey fails if the entries after those that are written do not fit.
func (s *scout) survey(content io.Reader, written int64) error {
	stream, err := expand(&watched{content, s.w}, s.w.Limits())
	if err != nil {
		return err
	}
	archive := tar.NewReader(stream)
	for entries, bytes := -written, int64(0); ; {
		header, err := archive.Next()
		if err != nil {
			return err
		}
		if entries++; entries <= 0 {
			continue
		}
		bytes += header.Size // an overflow is negative, which has no room either
		if err := s.w.CheckRoom(entries, bytes); err != nil {
			return err
		}
	}
}

// watched reports its reads as progress, since a survey writes nothing.
type watched struct {
	content io.Reader
	w       *tree.Writer
}

func (r *watched) Read(p []byte) (int, error) {
	if err := r.w.Progress(); err != nil {
		return 0, err
	}
	return r.content.Read(p)
}
