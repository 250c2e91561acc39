package yarn

import (
	"context"
	"slices"
	"time"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
	"bobbin/domain"
	"bobbin/ports"
)

func (m manager) update(ctx context.Context, caller ipc.Caller, request *pb.ContainerUpdateRequest) (*pb.ContainerUpdateResponse, error) {
	token, err := m.verifier.nodeToken(caller.TokenIdentifier)
	if err == nil {
		err = checkBatch(len(request.GetUpdateContainerToken()))
	}
	if err != nil {
		return nil, err
	}
	var updates []domain.ContainerUpdate
	for _, each := range request.GetUpdateContainerToken() {
		claims, err := m.verifier.containerToken(each)
		if err != nil {
			return nil, err
		}
		updates = append(updates, decodeUpdate(claims))
	}
	errs := inParallel(len(updates), func(i int) error { return m.node.Update(ctx, token.attempt.App, updates[i]) })
	if err := wholeCallFailure(errs); err != nil {
		return nil, err
	}
	succeeded, failed := encodeOutcomes(convertAll(updates, func(u domain.ContainerUpdate) domain.ContainerID { return u.ID }), errs)
	return &pb.ContainerUpdateResponse{SucceededRequests: succeeded, FailedRequests: failed}, nil
}

func decodeUpdate(claims *pb.ContainerTokenIdentifier) domain.ContainerUpdate {
	spec := decodeSpec(claims, nil)
	return domain.ContainerUpdate{
		ID: spec.ID, Version: spec.Version, Capacity: spec.Capacity, Opportunistic: spec.Opportunistic, ManagerID: spec.ManagerID, Expires: spec.Expires,
	}
}

// revise answers with the empty message, which is what each of these calls returns under a name of its own.
func (m manager) revise(ctx context.Context, caller ipc.Caller, revision domain.Revision, launch *ports.LaunchContext) (*pb.CommitResponse, error) {
	app, err := applicationOf(caller)
	if err != nil {
		return nil, err
	}
	if err := m.node.Revise(ctx, app, revision, launch); err != nil {
		return nil, exceptionFor(err)
	}
	return &pb.CommitResponse{}, nil
}

func (m manager) plain(kind domain.RevisionKind) ipc.Method {
	return ipc.Handle(func(ctx context.Context, caller ipc.Caller, id *pb.ContainerID) (*pb.CommitResponse, error) {
		return m.revise(ctx, caller, domain.Revision{Container: decodeContainerID(id), Kind: kind}, nil)
	})
}

func (m manager) localize(ctx context.Context, caller ipc.Caller, request *pb.ResourceLocalizationRequest) (*pb.CommitResponse, error) {
	return m.revise(ctx, caller, domain.Revision{
		Container: decodeContainerID(request.GetContainerId()), Kind: domain.Localize, Resources: decodeResources(request.GetLocalResources()),
	}, nil)
}

func (m manager) reinitialize(ctx context.Context, caller ipc.Caller, request *pb.ReInitializeContainerRequest) (*pb.CommitResponse, error) {
	id, launch := decodeContainerID(request.GetContainerId()), request.GetContainerLaunchContext()
	if launch == nil {
		return m.revise(ctx, caller, domain.Revision{Container: id, Kind: domain.Restart}, nil)
	}
	secrets, err := decodeLaunch(launch)
	if err != nil {
		return nil, exceptionFor(err)
	}
	return m.revise(ctx, caller, domain.Revision{
		Container: id, Kind: domain.Reinitialize, Resources: decodeResources(launch.GetLocalResources()),
		Retry: decodeRetry(launch.GetContainerRetryContext()), Tentative: !request.GetAutoCommit(),
	}, secrets)
}

func decodeRetry(retry *pb.ContainerRetryContext) *domain.RetryPolicy {
	if retry.GetRetryPolicy() == pb.ContainerRetryContext_NEVER_RETRY {
		return nil
	}
	const century = 100 * 365 * 24 * time.Hour
	codes := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(retry.GetErrorCodes()))), func(code int32) bool { return code < 0 || code > 255 }) // no exit has those
	return &domain.RetryPolicy{
		All:   retry.GetRetryPolicy() == pb.ContainerRetryContext_RETRY_ON_ALL_ERRORS,
		Codes: convertAll(codes, func(code int32) domain.ExitStatus { return domain.ExitStatus(code) }),
		Most:  retry.GetMaxRetries(), Pause: time.Duration(retry.GetRetryInterval()) * time.Millisecond,
		Window: time.Duration(min(max(retry.GetFailuresValidityInterval(), 0), century.Milliseconds())) * time.Millisecond,
	}
}

func (m manager) resourceStatuses(ctx context.Context, caller ipc.Caller, request *pb.GetLocalizationStatusesRequest) (*pb.GetLocalizationStatusesResponse, error) {
	app, ids, err := decodeBatch(caller, request.GetContainerId())
	if err != nil {
		return nil, err
	}
	response, errs, asked := &pb.GetLocalizationStatusesResponse{}, make([]error, len(ids)), map[domain.ContainerID]bool{}
	for i, id := range ids {
		if asked[id] { // or a small request could cause an enormous answer
			continue
		}
		var statuses []domain.ResourceStatus
		asked[id] = true
		if statuses, errs[i] = m.node.ResourceStatuses(ctx, app, id); errs[i] == nil {
			response.CntnLocalizationStatuses = append(response.CntnLocalizationStatuses, &pb.ContainerLocalizationStatuses{
				ContainerId: encodeContainerID(id), LocalizationStatuses: convertAll(statuses, encodeResourceStatus),
			})
		}
	}
	if err := wholeCallFailure(errs); err != nil {
		return nil, err
	}
	_, response.FailedRequests = encodeOutcomes(ids, errs)
	return response, nil
}

func encodeResourceStatus(status domain.ResourceStatus) *pb.LocalizationStatus {
	encoded := &pb.LocalizationStatus{ResourceKey: encodeText(status.Link), LocalizationState: new(pb.LocalizationStatus_L_PENDING)}
	if status.Ready {
		encoded.LocalizationState = new(pb.LocalizationStatus_L_COMPLETED)
	} else if status.Failure != "" {
		encoded.LocalizationState, encoded.Diagnostics = new(pb.LocalizationStatus_L_FAILED), encodeText(status.Failure)
	}
	return encoded
}
