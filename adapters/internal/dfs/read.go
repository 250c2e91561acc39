package dfs

import (
	"errors"
	"fmt"
	"io"

	"github.com/colinmarc/hdfs/v2"
)

// ErrChanged reports a file that is no longer the one that was described.
var ErrChanged = errors.New("the source changed while it was read")

// Reader reads a file, and returns only bytes whose checksums were verified.
type Reader struct {
	session *Session
	file    *hdfs.FileReader
}

// Read opens the plain, replicated file that Stat has described. Blocks are asked
// for by path, so it makes sure that the path still names that very file.
func (s *Session) Read(name string, described Status) (*Reader, error) {
	if described.IsDir() || described.Encrypted || described.Striped {
		return nil, errors.New("only a replicated file outside encryption zones can be read")
	}
	file, err := s.locateBlocks(name)
	if err != nil {
		return nil, s.explain(err)
	}
	now, err := s.Stat(name)
	if err != nil {
		return nil, err
	}
	if now.ID != described.ID || !now.ModTime().Equal(described.ModTime()) {
		return nil, ErrChanged
	}
	return &Reader{session: s, file: file}, nil
}

func (s *Session) locateBlocks(name string) (*hdfs.FileReader, error) {
	if err := s.client.inform(); err != nil {
		return nil, err
	}
	file, err := s.client.hdfs.Open(name)
	if err != nil || file.Stat().Size() == 0 {
		return file, err
	}
	if s.client.nameNode.guarded || len(s.client.rules.levels) > 0 {
		// The library would ask a DataNode for its length, by a call with whatever protection is offered.
		s.client.sockets.bar(errors.New("the file is still being written"))
		defer s.client.sockets.bar(nil)
	}
	_, err = file.Read(nil) // which makes the library ask for the blocks now
	return file, err
}

// Read implements [io.Reader].
func (r *Reader) Read(p []byte) (int, error) {
	count, err := r.readVerified(p)
	if err != nil && err != io.EOF { //nolint:errorlint // one that is wrapped is a broken stream
		return 0, fmt.Errorf("no DataNode could supply the file's data: %w", hideEOF(r.session.explain(err)))
	}
	return count, err
}

// hideEOF keeps a broken connection from passing for the end of a file.
func hideEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New(err.Error())
	}
	return err
}

// readVerified takes a read back and repeats it if a stream broke, since the
// library then hands over the part of a packet that it has, unverified.
func (r *Reader) readVerified(p []byte) (int, error) {
	sockets := r.session.client.sockets
	sockets.forgetBreaks()
	for {
		before := sockets.breakCount()
		count, err := r.file.Read(p)
		if sockets.breakCount() == before {
			return count, err
		}
		if _, err := r.file.Seek(-int64(count), io.SeekCurrent); err != nil {
			return 0, err
		}
	}
}

// Close drops the connection to the DataNode.
func (r *Reader) Close() { _ = r.file.Close() }
