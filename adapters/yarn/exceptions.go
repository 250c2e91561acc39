package yarn

import (
	"errors"
	"fmt"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
	"bobbin/domain"
)

// exceptionClass is a Java class that every YARN client has, and can make from a message.
type exceptionClass string

const (
	yarnException     exceptionClass = "org.apache.hadoop.yarn.exceptions.YarnException"
	invalidContainer  exceptionClass = "org.apache.hadoop.yarn.exceptions.InvalidContainerException"
	invalidAuxService exceptionClass = "org.apache.hadoop.yarn.exceptions.InvalidAuxServiceException"
	invalidToken      exceptionClass = "org.apache.hadoop.security.token.SecretManager$InvalidToken"
	// notYetReady is retried by clients, but only when it fails a whole call.
	notYetReady exceptionClass = "org.apache.hadoop.yarn.exceptions.NMNotYetReadyException"
)

func (c exceptionClass) errorf(format string, args ...any) *ipc.RemoteError {
	return &ipc.RemoteError{Class: string(c), Message: fmt.Sprintf(format, args...)}
}

// exceptionFor translates an error of the node.
func exceptionFor(err error) *ipc.RemoteError {
	class := yarnException
	switch {
	case refused(err, domain.RefusedNotReady):
		class = notYetReady
	case refused(err, domain.RefusedStaleManager):
		class = invalidContainer
	case refused(err, domain.RefusedService):
		class = invalidAuxService
	}
	return class.errorf("%v", err)
}

func refused(err error, reason domain.RefusalReason) bool {
	refusal, ok := errors.AsType[*domain.RefusalError](err)
	return ok && refusal.Reason == reason
}

// wholeCallFailure returns the first error that is about the node and not about one container, or nil.
func wholeCallFailure(errs []error) error {
	for _, err := range errs {
		if _, decided := errors.AsType[*domain.RefusalError](err); err != nil && !decided || refused(err, domain.RefusedNotReady) {
			return exceptionFor(err)
		}
	}
	return nil
}

// encodeOutcomes sorts containers by whether they have an error.
func encodeOutcomes(ids []domain.ContainerID, errs []error) (succeeded []*pb.ContainerID, failed []*pb.ContainerExceptionMap) {
	for i, id := range ids {
		if errs[i] == nil {
			succeeded = append(succeeded, encodeContainerID(id))
			continue
		}
		exception := exceptionFor(errs[i])
		failed = append(failed, &pb.ContainerExceptionMap{
			ContainerId: encodeContainerID(id),
			Exception: &pb.SerializedException{
				ClassName: &exception.Class,
				Message:   encodeText(exception.Message),
				Trace:     encodeText(exception.Error()),
			},
		})
	}
	return succeeded, failed
}
