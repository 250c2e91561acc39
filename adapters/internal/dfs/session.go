package dfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/colinmarc/hdfs/v2"
	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/ipc"
)

// Session is one task's use of a file system, for one goroutine. It has a client to itself,
// so that a cancellation can close that client's sockets and disturb nobody else.
//
// Its errors wrap [fs.ErrNotExist], [fs.ErrExist], [fs.ErrPermission] or the context's cause, and do not repeat the path.
type Session struct {
	ctx      context.Context
	pool     *pool
	key      poolKey
	suspects *suspects

	client      *client
	stopAborter func() bool
}

func (s *Session) adopt(c *client) {
	s.client, s.stopAborter = c, context.AfterFunc(s.ctx, c.sockets.close)
}

// Close ends the session, and keeps a sound client for the next one.
func (s *Session) Close() {
	if !s.stopAborter() {
		s.client.close()
		return
	}
	s.client.sockets.hangUp()
	s.client.sockets.forgetBreaks()
	s.pool.put(s.key, s.client)
}

func (s *Session) do(requests func(*hdfs.Client) error) error {
	library, err := s.client.library()
	if err == nil {
		err = requests(library)
	}
	return s.explain(err)
}

// call makes a request that the library cannot, and whose response is empty.
func (s *Session) call(method string, request proto.Message) error {
	argument, err := proto.Marshal(request)
	if err == nil {
		_, err = s.client.carry(ipc.NewRequest(method, argument))
	}
	return s.explain(err)
}

// explain puts a failure in users' words.
func (s *Session) explain(err error) error {
	err = s.client.causeOf(err)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	remote, thrown := errors.AsType[*ipc.RemoteError](err)
	switch {
	case err == nil:
		return nil
	case s.ctx.Err() != nil:
		return fmt.Errorf("%w: %s", context.Cause(s.ctx), strings.TrimPrefix(err.Error(), context.Canceled.Error()+": "))
	case !thrown:
		return err
	case remote.Named("FileNotFoundException"):
		return fs.ErrNotExist
	case remote.Named("FileAlreadyExistsException"), remote.Named("AlreadyBeingCreatedException"):
		return fs.ErrExist
	case remote.Named("AccessControlException"):
		return fmt.Errorf("%w: %s", Denied(s.key.user), remote.Reason())
	case remote.Named("HadoopIllegalArgumentException"):
		return fmt.Errorf("the path is not valid on HDFS: %s", remote.Reason())
	default:
		return fmt.Errorf("the NameNode refused: %s (%s)", remote.Reason(), remote.Class)
	}
}

// Denied reports a NameNode's refusal of a user.
func Denied(user string) error { return fmt.Errorf("%w for the HDFS user %q", fs.ErrPermission, user) }
