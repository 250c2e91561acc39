package dfs

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// completePause separates the attempts to close a file whose last block the NameNode has not heard of yet.
const completePause = 20 * time.Millisecond

// Write makes a new file in a directory that exists, with the bytes that fill writes. It fails
// with [fs.ErrExist] if the name is taken. After any other failure the caller removes the file,
// and the next write avoids the DataNodes of this one that cannot be reached.
func (s *Session) Write(name string, mode fs.FileMode, fill func(io.Writer) error) error {
	if err := s.checkPlain(path.Dir(name)); err != nil {
		return err
	}
	file, err := s.create(name, mode)
	if err != nil {
		return s.explain(err)
	}
	s.client.excluded.Store(new(s.suspects.dead(s.ctx)))
	s.client.pipeline.Store(&dataNodes{})
	s.client.leaseDue.Store(new(time.Now().Add(leaseInterval)))
	defer s.client.leaseDue.Store(nil)
	if err = fill(writer{s, file}); err == nil {
		err = s.complete(file)
	}
	if err != nil {
		s.suspects.add(*s.client.pipeline.Load())
		s.client.sockets.hangUp()
		_ = s.explain(file.Abandon()) // to end the library's goroutines
	}
	return err
}

// checkPlain refuses what the library would write wrongly, or with a key server that no time-out covers.
func (s *Session) checkPlain(dir string) error {
	switch status, err := s.Stat(dir); {
	case err != nil:
		return err
	case status.Striped:
		return fmt.Errorf("%s is erasure-coded, and only replicated files can be written", dir)
	case status.Encrypted:
		return fmt.Errorf("%s lies in an encryption zone, where nothing can be written", dir)
	default:
		return nil
	}
}

func (s *Session) create(name string, mode fs.FileMode) (*hdfs.FileWriter, error) {
	library, err := s.client.library()
	if err != nil {
		return nil, err
	}
	defaults, err := library.ServerDefaults()
	if err != nil {
		return nil, err
	}
	s.client.sockets.forgetBreaks()
	return library.CreateFile(name, defaults.Replication, defaults.BlockSize, wireMode(mode))
}

type writer struct {
	session *Session
	file    *hdfs.FileWriter
}

func (w writer) Write(p []byte) (int, error) {
	if len(p) == 0 { // for which the library would begin a block
		return 0, nil
	}
	n, err := w.file.Write(p)
	if err == nil {
		w.session.client.sockets.forgetBreaks()
	}
	return n, w.session.explain(err)
}

func (s *Session) complete(file *hdfs.FileWriter) error {
	stall := s.client.nameNode.stall
	ctx, cancel := context.WithTimeoutCause(s.ctx, stall, fmt.Errorf("the NameNode has not heard of the file's last block for %v", stall))
	defer cancel()
	for pause := completePause; ; pause = min(2*pause, time.Second) {
		if err := file.Close(); !hdfs.IsErrReplicating(err) {
			return s.explain(err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
