package worker

import (
	"context"
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"bobbin/domain"
)

// Response has a failure of some kind too, which would not survive the socket otherwise.
type Response struct {
	Download domain.Download
	Auth     string
	Failure  *domain.CallError
}

// Result is the response with what has failed, given the call's own error.
func (r Response) Result(err error) (Response, error) {
	if r.Failure != nil {
		err = r.Failure
	}
	return r, err
}

// wants are the failures that no source can cause.
var wants = []unix.Errno{unix.ENOSPC, unix.EDQUOT, unix.EROFS, unix.EMFILE, unix.ENFILE, unix.ENOMEM}

func (s *server) answer(ctx context.Context, request Request, dir *os.File) (answer Response, _ *os.File, err error) {
	if dir == nil && request.Pull == nil {
		return answer, nil, nil
	}
	answer, err = s.serve(ctx, request, dir)
	if errors.As(err, &answer.Failure) {
		return answer, nil, nil
	}
	if errno, is := errors.AsType[unix.Errno](err); is && slices.Contains(wants, errno) {
		return Response{Failure: &domain.CallError{Kind: domain.Shortage, Text: err.Error()}}, nil, nil
	}
	return answer, nil, err
}
