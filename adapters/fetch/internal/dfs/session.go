package dfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"bobbin/adapters/fetch/internal/source"
)

// failoverPause separates rounds of attempts while no NameNode is ready.
const failoverPause = 500 * time.Millisecond

// session is one fetch's use of a file system. It has a client to itself, so
// that a cancellation can close that client's sockets and disturb nobody else.
type session struct {
	ctx       context.Context
	scheme    *Scheme
	key       poolKey
	addresses []string

	client      *client
	stopAborter func() bool
}

func (s *session) stat(name string) (fs.FileInfo, error) {
	var info fs.FileInfo
	err := s.call(func(client *hdfs.Client) (err error) {
		info, err = client.Stat(name)
		return err
	})
	return info, err
}

// call runs requests to the NameNode until it answers them. A name service,
// or a NameNode that is only slow or not ready, is tried until the context ends.
func (s *session) call(requests func(*hdfs.Client) error) error {
	if s.client == nil {
		s.adopt(s.scheme.pool.take(s.key))
	}
	var failure error
	for dials := 0; ; {
		if s.client == nil {
			s.adopt(newClient(s.scheme.patience))
			dials++
		}
		err := s.client.connect(s.options(dials))
		if err == nil {
			if err = requests(s.client.hdfs); err == nil {
				return nil
			}
		}
		if refusal := s.refusal(err); refusal != nil {
			return refusal
		}
		s.discard()
		if failure == nil || s.ctx.Err() == nil {
			failure = err
		}
		if !s.awaitRetry(dials, err) {
			// Not wrapped: the cause may be io.EOF, which would pass for the end of the file.
			return fmt.Errorf("no NameNode answers at %s: %s", strings.Join(s.addresses, " or "), failure.Error())
		}
	}
}

// options starts each dial at another NameNode, since one that accepts and
// never answers would otherwise always be chosen.
func (s *session) options(dials int) hdfs.ClientOptions {
	first := max(dials-1, 0) % len(s.addresses)
	return hdfs.ClientOptions{
		Addresses:           slices.Concat(s.addresses[first:], s.addresses[:first]),
		User:                s.key.user,
		UseDatanodeHostname: s.scheme.settings.Bool("dfs.client.use.datanode.hostname", false),
	}
}

// awaitRetry reports whether to try again after so many new connections have failed.
func (s *session) awaitRetry(dials int, last error) bool {
	if dials >= len(s.addresses) {
		alive := errors.Is(last, os.ErrDeadlineExceeded) || errors.As(last, new(hdfs.Error))
		if len(s.addresses) == 1 && !alive {
			return false
		}
		select {
		case <-s.scheme.clock.After(failoverPause):
		case <-s.ctx.Done():
		}
	}
	return s.ctx.Err() == nil
}

// refusal puts a NameNode's final answer in users' words. It returns nil if err is no such answer.
func (s *session) refusal(err error) error {
	var remote hdfs.Error
	isRemote := errors.As(err, &remote)
	thrown := func(class string) bool { return isRemote && strings.HasSuffix(remote.Exception(), "."+class) }
	switch {
	case errors.Is(err, fs.ErrNotExist), thrown("FileNotFoundException"):
		return fs.ErrNotExist
	case errors.Is(err, fs.ErrPermission), thrown("AccessControlException"):
		return source.DeniedOnHDFS(s.key.user)
	case errors.Is(err, fs.ErrInvalid):
		return errors.New("the path is not valid on HDFS")
	case isRemote && !thrown("RetriableException"):
		reason, _, _ := strings.Cut(remote.Message(), "\n")
		return fmt.Errorf("the NameNode refused: %s (%s)", reason, remote.Exception())
	default:
		return nil
	}
}

func (s *session) adopt(c *client) {
	if s.client = c; c != nil {
		s.stopAborter = context.AfterFunc(s.ctx, c.sockets.close)
	}
}

// discard closes a client that may be broken.
func (s *session) discard() {
	s.stopAborter()
	s.client.close()
	s.client = nil
}

// release ends the session, and keeps a sound client for the next fetch.
func (s *session) release() {
	switch {
	case s.client == nil:
	case s.stopAborter():
		s.client.sockets.closeDataNodes()
		s.scheme.pool.put(s.key, s.client)
	default:
		s.client.close()
	}
	s.client = nil
}
