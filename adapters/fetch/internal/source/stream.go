package source

import (
	"bytes"
	"errors"
	"fmt"
	"hash"
	"io"
)

// maxResumes is how often one download may break and be taken up again.
const maxResumes = 8

// Stream reads a file over connections that may break.
type Stream struct {
	// Body is the current connection's part of the file. If it is nil, Open is called for one.
	Body io.ReadCloser
	// Open returns the same version of the file from an offset on. Without it a break is final.
	Open func(offset int64) (io.ReadCloser, error)
	// Checksum, unless nil, is verified at the end.
	Checksum *Checksum

	offset int64
	breaks int
}

// Checksum is what a server says that a whole file hashes to.
type Checksum struct {
	Name string
	Hash hash.Hash
	Want []byte
}

// Read implements [io.Reader]. It does not return for a break alone, which would count as progress.
func (s *Stream) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		n, err = s.readOnce(p)
	}
	return n, err
}

func (s *Stream) readOnce(p []byte) (int, error) {
	if s.Body == nil {
		body, err := s.Open(s.offset)
		if err != nil {
			return 0, err
		}
		s.Body = body
	}
	n, err := s.Body.Read(p)
	s.offset += int64(n)
	if s.Checksum != nil {
		s.Checksum.Hash.Write(p[:n])
	}
	switch {
	case err == nil:
		return n, nil
	case errors.Is(err, io.EOF):
		return n, s.verify()
	case s.Open == nil || s.breaks == maxResumes:
		// Not wrapped: the cause may be io.ErrUnexpectedEOF, which would pass for a truncated archive.
		return n, fmt.Errorf("the connection broke after %d bytes: %s", s.offset, err.Error())
	default:
		s.breaks++
		s.Close()
		return n, nil
	}
}

func (s *Stream) verify() error {
	if c := s.Checksum; c != nil {
		if got := c.Hash.Sum(nil); !bytes.Equal(got, c.Want) {
			return fmt.Errorf("the checksum is wrong: the data's is %x, and the server's %s is %x", got, c.Name, c.Want)
		}
	}
	return io.EOF
}

// Close drops the connection, if there is one.
func (s *Stream) Close() {
	if s.Body != nil {
		_ = s.Body.Close()
		s.Body = nil
	}
}
