package yarn

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
	"bobbin/domain"
	"bobbin/ports"
)

const (
	// maxBatch keeps a small request from causing an enormous answer.
	maxBatch = 10_000
	// batchWidth is how many containers of one call are with the node at once, where they share commits.
	batchWidth = 64
)

var signals = map[pb.SignalContainerRequest_SignalContainerCommand]domain.Signal{
	pb.SignalContainerRequest_OUTPUT_THREAD_DUMP: domain.SignalQuit,
	pb.SignalContainerRequest_GRACEFUL_SHUTDOWN:  domain.SignalTerminate,
	pb.SignalContainerRequest_FORCEFUL_SHUTDOWN:  domain.SignalKill,
}

// manager has the methods of ContainerManagementProtocol.
type manager struct {
	node     ports.Node
	verifier verifier
	services func(context.Context) map[string][]byte
	refused  func(domain.RefusedStart)
	address  *address
}

func (m manager) start(ctx context.Context, caller ipc.Caller, request *pb.StartContainersRequest) (*pb.StartContainersResponse, error) {
	starts := request.GetStartContainerRequest()
	if err := checkBatch(len(starts)); err != nil {
		m.tellRefusal(caller, nil, domain.RefusedInvalid, err)
		return nil, err
	}
	token, specs, err := m.verifyStarts(caller, starts)
	if err != nil {
		for _, start := range starts {
			m.tellRefusal(caller, start, domain.RefusedToken, err)
		}
		return nil, err
	}
	ids := convertAll(specs, func(spec domain.ContainerSpec) domain.ContainerID { return spec.ID })

	services := m.serviceMetadata(ctx)
	errs := inParallel(len(starts), func(i int) error {
		launch, err := decodeLaunch(starts[i].GetContainerLaunchContext())
		if err == nil {
			err = m.node.Start(ctx, token.attempt.App, specs[i], launch)
		}
		if refusal, is := errors.AsType[*domain.RefusalError](err); is {
			m.tellRefusal(caller, starts[i], refusal.Reason, err)
		}
		return err
	})
	// Once any container has started the call must succeed, or the client would never learn of it.
	if slices.Contains(errs, nil) {
		keys := m.verifier.keys
		if err := keys.awaitSaved(ctx, keys.recordStart(token.attempt, token.key)); err != nil {
			return nil, err // the caller has gone
		}
	} else if err := wholeCallFailure(errs); err != nil {
		return nil, err
	}
	succeeded, failed := encodeOutcomes(ids, errs)
	return &pb.StartContainersResponse{ServicesMetaData: services, SucceededRequests: succeeded, FailedRequests: failed}, nil
}

// verifyStarts checks all tokens, since a bad one fails the whole call.
func (m manager) verifyStarts(caller ipc.Caller, starts []*pb.StartContainerRequest) (nodeToken, []domain.ContainerSpec, error) {
	token, err := m.verifier.nodeToken(caller.TokenIdentifier) // its key may have been retired since the connection was made
	if err != nil {
		return token, nil, err
	}
	specs := make([]domain.ContainerSpec, len(starts))
	for i, start := range starts {
		claims, err := m.verifier.containerToken(start.GetContainerToken())
		if err != nil {
			return token, nil, err
		}
		specs[i] = decodeSpec(claims, start.GetContainerLaunchContext())
	}
	return token, specs, nil
}

func (m manager) serviceMetadata(ctx context.Context) (encoded []*pb.StringBytesMap) {
	if m.services == nil {
		return nil
	}
	all := m.services(ctx)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		encoded = append(encoded, &pb.StringBytesMap{Key: &name, Value: all[name]})
	}
	return encoded
}

func (m manager) stop(ctx context.Context, caller ipc.Caller, request *pb.StopContainersRequest) (*pb.StopContainersResponse, error) {
	app, ids, err := decodeBatch(caller, request.GetContainerId())
	if err != nil {
		return nil, err
	}
	errs := inParallel(len(ids), func(i int) error { return m.node.Stop(ctx, app, ids[i]) })
	if err := wholeCallFailure(errs); err != nil {
		return nil, err
	}
	succeeded, failed := encodeOutcomes(ids, errs)
	return &pb.StopContainersResponse{SucceededRequests: succeeded, FailedRequests: failed}, nil
}

func (m manager) statuses(ctx context.Context, caller ipc.Caller, request *pb.GetContainerStatusesRequest) (*pb.GetContainerStatusesResponse, error) {
	app, ids, err := decodeBatch(caller, request.GetContainerId())
	if err != nil {
		return nil, err
	}
	response, errs := &pb.GetContainerStatusesResponse{}, make([]error, len(ids))
	for i, id := range ids {
		var status domain.ContainerStatus
		if status, errs[i] = m.node.Status(ctx, app, id); errs[i] == nil {
			encoded := encodeStatus(status)
			if status.Phase == domain.PhaseRunning {
				encoded.ContainerAttributes = m.address.attributes(ctx)
			}
			response.Status = append(response.Status, encoded)
		}
	}
	if err := wholeCallFailure(errs); err != nil {
		return nil, err
	}
	_, response.FailedRequests = encodeOutcomes(ids, errs)
	return response, nil
}

func (m manager) signal(ctx context.Context, caller ipc.Caller, request *pb.SignalContainerRequest) (*pb.SignalContainerResponse, error) {
	app, err := applicationOf(caller)
	if err != nil {
		return nil, err
	}
	signal, known := signals[request.GetCommand()]
	if !known {
		return nil, yarnException.errorf("signal command %d is unknown", request.GetCommand())
	}
	err = m.node.Signal(ctx, app, decodeContainerID(request.GetContainerId()), signal)
	// Clients count on Hadoop, where signalling a container that has gone is no error.
	if err != nil && !refused(err, domain.RefusedUnknown) {
		return nil, exceptionFor(err)
	}
	return &pb.SignalContainerResponse{}, nil
}

func applicationOf(caller ipc.Caller) (domain.AppID, error) {
	claims, err := parseNodeToken(caller.TokenIdentifier)
	return decodeAppID(claims.GetAppAttemptId().GetApplicationId()), err
}

func decodeBatch(caller ipc.Caller, ids []*pb.ContainerID) (domain.AppID, []domain.ContainerID, error) {
	if err := checkBatch(len(ids)); err != nil {
		return domain.AppID{}, nil, err
	}
	app, err := applicationOf(caller)
	return app, convertAll(ids, decodeContainerID), err
}

func checkBatch(size int) error {
	if size > maxBatch {
		return yarnException.errorf("a call for %d containers exceeds the limit of %d", size, maxBatch)
	}
	return nil
}

// inParallel returns the errors of do(0) to do(count-1).
func inParallel(count int, do func(i int) error) []error {
	errs := make([]error, count)
	slots := make(chan struct{}, batchWidth)
	var running sync.WaitGroup
	for i := range count {
		slots <- struct{}{}
		running.Go(func() {
			errs[i] = do(i)
			<-slots
		})
	}
	running.Wait()
	return errs
}
