package dfs

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
)

// ErrChanged reports a file that is no longer the one that was described.
var ErrChanged = errors.New("the source changed while it was read")

// Reader reads a file, and returns only bytes whose checksums were verified.
type Reader struct {
	session *Session
	name    string
	status  Status
	file    *hdfs.FileReader
	offset  int64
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
	return &Reader{session: s, name: name, status: described, file: file}, nil
}

func (s *Session) locateBlocks(name string) (*hdfs.FileReader, error) {
	if err := s.client.inform(); err != nil {
		return nil, err
	}
	file, err := s.client.hdfs.Open(name)
	if err != nil {
		return nil, err
	}
	// This makes the library ask for the blocks now.
	if _, err = file.Read(nil); err != nil && err != io.EOF { //nolint:errorlint // as in Read
		return nil, err
	}
	return file, nil
}

// checkClosed refuses a file that is open for writing. The library would leave out its last
// block, or ask a DataNode for the length by a call with whatever protection is offered.
func checkClosed(locations []byte) error {
	answer := &pb.GetBlockLocationsResponse{}
	if err := proto.Unmarshal(locations, answer); err != nil || !answer.GetLocations().GetUnderConstruction() {
		return err
	}
	return errors.New("the file is still being written")
}

// Read implements [io.Reader]. The library tries each replica once, so it is given three more
// turns, after pauses that add up to the outage, and each with the blocks' present places.
func (r *Reader) Read(p []byte) (int, error) {
	s := r.session
	outage := s.client.nameNode.outage
	for pause := outage / 7; ; pause *= 2 {
		count, err := r.readVerified(p)
		if err == nil || err == io.EOF { //nolint:errorlint // one that is wrapped is a broken stream
			r.offset += int64(count)
			return count, err
		}
		if pause > 0 && pause < outage {
			select {
			case <-time.After(pause):
				if err := r.reopen(); err != nil {
					return 0, hideEOF(err)
				}
				continue
			case <-s.ctx.Done():
			}
		}
		return 0, fmt.Errorf("no DataNode could supply the file's data: %w", hideEOF(s.explain(err)))
	}
}

func (r *Reader) reopen() error {
	again, err := r.session.Read(r.name, r.status)
	if err != nil {
		return err
	}
	r.Close()
	r.file = again.file
	_, err = r.file.Seek(r.offset, io.SeekStart)
	return err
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
func (r *Reader) readVerified(p []byte) (_ int, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library trusts the lengths in a packet
			err = fmt.Errorf("a DataNode sent a malformed packet: %v", cause)
		}
	}()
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
