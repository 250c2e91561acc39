package yarn

import (
	"errors"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
	"bobbin/domain"
)

// tellRefusal blames the caller, who has proved its NMToken. The container's token may be forged, so it is believed only about the caller's own application.
func (m manager) tellRefusal(caller ipc.Caller, start *pb.StartContainerRequest, reason domain.RefusalReason, cause error) {
	proved, err := parseNodeToken(caller.TokenIdentifier)
	if err != nil || m.refused == nil {
		return
	}
	refused := domain.RefusedStart{User: proved.GetAppSubmitter(), Refusal: domain.RefusalError{Reason: reason, Message: cause.Error()}}
	if remote, is := errors.AsType[*ipc.RemoteError](cause); is {
		refused.Refusal.Message = remote.Message
	}
	refused.Container.Attempt.App = decodeAppID(proved.GetAppAttemptId().GetApplicationId())
	claimed := &pb.ContainerTokenIdentifier{}
	if proto.Unmarshal(start.GetContainerToken().GetIdentifier(), claimed) == nil {
		if id := decodeContainerID(claimed.GetContainerId()); id.App() == refused.Container.App() && isPrintable(id) {
			refused.Container = id
		}
	}
	if spec := decodeAppSpec(nil, start.GetContainerLaunchContext().GetApplicationAcls()); spec != nil && spec.Check() == nil {
		refused.Viewers = spec.Viewers
	}
	m.refused(refused)
}

// isPrintable reports whether an id is the same when its text is read back.
func isPrintable(id domain.ContainerID) bool {
	again, err := domain.ParseContainerID(id.String())
	return err == nil && again == id
}
