package dfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
)

// Session is one task's use of a file system, for one goroutine.
//
// Its errors wrap [fs.ErrNotExist], [fs.ErrExist], [fs.ErrPermission] or the context's cause, and do not repeat the path.
type Session struct {
	ctx      context.Context
	client   *Client
	key      poolKey
	who      Identity
	nameNode *nameNode
}

// Close ends the session, and keeps its connection for the next one.
func (s *Session) Close() { s.client.pool.put(s.key, s.nameNode) }

// call asks the NameNode. The response is nil where it says nothing.
func (s *Session) call(method string, request, response proto.Message) error {
	return s.explain(s.nameNode.call(s.ctx, ipc.NewRequest(method, request), response))
}

// defaults asks once for each connection in the pool.
func (s *Session) defaults() (*pb.FsServerDefaults, error) {
	if s.nameNode.defaults == nil {
		answer := &pb.GetServerDefaultsResponse{}
		if err := s.call("getServerDefaults", &pb.GetServerDefaultsRequest{}, answer); err != nil {
			return nil, err
		}
		s.nameNode.defaults = answer.GetServerDefaults()
	}
	return s.nameNode.defaults, nil
}

// refusedError is an exception that has no kind of its own.
type refusedError struct{ *ipc.RemoteError }

func (e refusedError) Error() string {
	return fmt.Sprintf("the NameNode refused: %s (%s)", e.Reason(), e.Class)
}

// explain puts a failure in users' words.
func (s *Session) explain(err error) error {
	remote, thrown := errors.AsType[*ipc.RemoteError](err)
	switch cause := context.Cause(s.ctx); {
	case err == nil, errors.Is(err, cause):
		return err
	case cause != nil:
		return fmt.Errorf("%w: %s", cause, err.Error())
	case !thrown:
		return err
	case remote.Named("FileNotFoundException"):
		return fs.ErrNotExist
	case remote.Named("FileAlreadyExistsException"), remote.Named("AlreadyBeingCreatedException"):
		return fs.ErrExist
	case remote.Named("AccessControlException"):
		return fmt.Errorf("%w: %s", Denied(s.key.user), remote.Reason())
	case remote.Named("HadoopIllegalArgumentException"), remote.Named("InvalidPathException"):
		return fmt.Errorf("the path is not valid on HDFS: %s", remote.Reason())
	default:
		return refusedError{remote}
	}
}

// Denied reports a NameNode's refusal of a user.
func Denied(user string) error { return fmt.Errorf("%w for the HDFS user %q", fs.ErrPermission, user) }
