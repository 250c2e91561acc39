package yarn

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/benbjohnson/clock"
	"github.com/google/go-cmp/cmp"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
	"bobbin/domain"
)

type heartbeatFunc = func(context.Context, ipc.Caller, *pb.NodeHeartbeatRequest) (*pb.NodeHeartbeatResponse, error)

// serveManager runs a stand-in for a ResourceManager, and returns its address.
func serveManager(t *testing.T, admission *pb.RegisterNodeManagerResponse, heartbeat heartbeatFunc) string {
	listener := listen(t)
	server := ipc.NewServer(ipc.ServerOptions{
		Protocol:    resourceTracker,
		AllowSimple: true,
		Log:         slog.New(slog.DiscardHandler),
		Methods: map[string]ipc.Method{
			"nodeHeartbeat": ipc.Handle(heartbeat),
			"registerNodeManager": ipc.Handle(func(context.Context, ipc.Caller, *pb.RegisterNodeManagerRequest) (*pb.RegisterNodeManagerResponse, error) {
				return admission, nil
			}),
		},
	})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Close)
	return listener.Addr().String()
}

func always(response *pb.NodeHeartbeatResponse, err error) heartbeatFunc {
	return func(context.Context, ipc.Caller, *pb.NodeHeartbeatRequest) (*pb.NodeHeartbeatResponse, error) {
		return response, err
	}
}

// hanging calls reached and never answers.
func hanging(reached func()) heartbeatFunc {
	return func(ctx context.Context, _ ipc.Caller, _ *pb.NodeHeartbeatRequest) (*pb.NodeHeartbeatResponse, error) {
		reached()
		<-ctx.Done()
		return nil, ctx.Err()
	}
}

func newTracker(t *testing.T, options TrackerOptions) *Tracker {
	if options.Keys == nil {
		options.Keys = keyringAfter(t)
	}
	tracker := NewTracker(options)
	t.Cleanup(func() { tracker.Close() })
	return tracker
}

func wantFailure(t *testing.T, err error, address, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), address) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want an error that names %s and %q", err, address, cause)
	}
}

func TestTrackerTranslatesAnswersAndKeepsTheKeyringCurrent(t *testing.T) {
	capacity := domain.Capacity{MemoryMB: 2048, VCores: 3}
	requests := make(chan *pb.NodeHeartbeatRequest, 1)
	admitted := &pb.RegisterNodeManagerResponse{
		ContainerTokenMasterKey: containerKey(1), NmTokenMasterKey: nodeKey(11), RmIdentifier: new(int64(99)), Resource: encodeCapacity(capacity),
	}
	address := serveManager(t, admitted, func(_ context.Context, _ ipc.Caller, request *pb.NodeHeartbeatRequest) (*pb.NodeHeartbeatResponse, error) {
		requests <- request
		return &pb.NodeHeartbeatResponse{
			ResponseId:                  new(int32(5)),
			NodeAction:                  pb.NodeAction_SHUTDOWN.Enum(),
			DiagnosticsMessage:          new("decommissioned"),
			NextHeartbeatInterval:       new(int64(250)),
			ContainersToCleanup:         []*pb.ContainerID{encodeContainerID(testContainer(1))},
			ContainersToBeRemovedFromNm: []*pb.ContainerID{encodeContainerID(testContainer(2))},
			ApplicationsToCleanup:       []*pb.ApplicationID{encodeAppID(testAttempt.App)},
			Resource:                    encodeCapacity(capacity),
			ContainerTokenMasterKey:     containerKey(2),
			TokenSequenceNo:             new(int64(42)),
		}, nil
	})
	keys := keyringAfter(t)
	keys.recordStart(testAttempt, &masterKey{ID: -5})
	tracker := newTracker(t, TrackerOptions{Addresses: []string{address}, Keys: keys})

	admission, err := tracker.Register(t.Context(), domain.Registration{})
	must(t, err)
	if diff := cmp.Diff(domain.Admission{ManagerID: 99, Capacity: &capacity}, admission); diff != "" {
		t.Error(diff)
	}
	want := domain.Orders{
		ResponseID: 5, Action: domain.ActionShutdown, Message: "decommissioned", Interval: 250 * time.Millisecond, Capacity: &capacity,
		Kill: []domain.ContainerID{testContainer(1)}, Forget: []domain.ContainerID{testContainer(2)}, Finish: []domain.AppID{testAttempt.App},
	}
	for _, wantEchoes := range [][3]int64{{1, 11, 0}, {2, 11, 0}, {2, 11, 42}} {
		orders, err := tracker.Heartbeat(t.Context(), domain.Report{})
		must(t, err)
		if diff := cmp.Diff(want, orders); diff != "" {
			t.Error(diff)
		}
		r := <-requests
		echoes := [3]int64{int64(r.GetLastKnownContainerTokenMasterKey().GetKeyId()), int64(r.GetLastKnownNmTokenMasterKey().GetKeyId()), r.GetTokenSequenceNo()}
		if echoes != wantEchoes {
			t.Errorf("key ids and token sequence = %v, want %v", echoes, wantEchoes)
		}
	}
	if keys.nodeTokenKey(testAttempt, -5) != nil {
		t.Error("the finished application's key was kept")
	}
}

func TestEachHeartbeatListsItsOwnContainers(t *testing.T) {
	requests := make(chan *pb.NodeHeartbeatRequest, 1)
	address := serveManager(t, nil, func(_ context.Context, _ ipc.Caller, request *pb.NodeHeartbeatRequest) (*pb.NodeHeartbeatResponse, error) {
		requests <- request
		return &pb.NodeHeartbeatResponse{}, nil
	})
	tracker := newTracker(t, TrackerOptions{Addresses: []string{address}})
	both := []domain.ContainerStatus{{ID: testContainer(1)}, {ID: testContainer(2)}}
	for _, listed := range [][]domain.ContainerStatus{both, both, both[:1], both[1:], nil, both, {{ID: testContainer(3)}, both[1]}} {
		_, err := tracker.Heartbeat(t.Context(), domain.Report{Containers: listed})
		must(t, err)
		want := convertAll(listed, func(s domain.ContainerStatus) domain.ContainerID { return s.ID })
		got := convertAll((<-requests).GetNodeStatus().GetContainersStatuses(), func(s *pb.ContainerStatus) domain.ContainerID {
			return decodeContainerID(s.GetContainerId())
		})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
	for _, phase := range []domain.Phase{domain.PhaseRunning, domain.PhaseComplete} {
		both[1].Phase = phase // in place
		_, err := tracker.Heartbeat(t.Context(), domain.Report{Containers: both})
		must(t, err)
		state := (<-requests).GetNodeStatus().GetContainersStatuses()[1].GetState()
		if (state == pb.ContainerState_C_COMPLETE) != (phase == domain.PhaseComplete) {
			t.Errorf("a container in the phase %s is listed as %s", phase, state)
		}
	}
}

func TestAnAdmissionWithoutKeysIsAnError(t *testing.T) {
	address := serveManager(t, &pb.RegisterNodeManagerResponse{NmTokenMasterKey: nodeKey(1)}, nil)
	_, err := newTracker(t, TrackerOptions{Addresses: []string{address}}).Register(t.Context(), domain.Registration{})
	wantFailure(t, err, address, "lacks a master key")
}

func TestTrackerMovesOnUnlessAnActiveManagerAnswered(t *testing.T) {
	const down = "127.0.0.1:0" // no socket can listen on port zero
	standby := serveManager(t, nil, always(nil, &ipc.RemoteError{Class: standbyException}))
	active := serveManager(t, nil, always(nil, yarnException.errorf("not today")))
	tracker := newTracker(t, TrackerOptions{Addresses: []string{down, standby, active}, clock: clock.NewMock()})
	for _, want := range [][2]string{
		{down, "dial"}, {standby, "StandbyException"}, {active, "not today"}, {active, "not today"},
	} {
		_, err := tracker.Heartbeat(t.Context(), domain.Report{})
		wantFailure(t, err, want[0], want[1])
	}
}

func TestTrackerLeavesASilentManager(t *testing.T) {
	const down = "127.0.0.1:0"
	for want, wait := range map[string]time.Duration{"no answer within 30s": callTimeout, "has become active": failoverInterval} {
		now := clock.NewMock()
		hung, next := serveManager(t, nil, hanging(func() { now.Add(wait) })), down
		if wait == failoverInterval {
			next = serveManager(t, nil, always(nil, yarnException.errorf("reached")))
		}
		tracker := newTracker(t, TrackerOptions{Addresses: []string{hung, down, next}, clock: now})
		_, err := tracker.Heartbeat(t.Context(), domain.Report{})
		wantFailure(t, err, hung, want)
		_, err = tracker.Heartbeat(t.Context(), domain.Report{})
		wantFailure(t, err, next, "nodeHeartbeat")
	}
}

func TestFreshTokensAreReplacedOnlyByOthers(t *testing.T) {
	first, second := domain.AppID{Seq: 1}, domain.AppID{Seq: 2}
	responses := make(chan *pb.NodeHeartbeatResponse, 1)
	tracker := newTracker(t, TrackerOptions{Addresses: []string{serveManager(t, nil,
		func(context.Context, ipc.Caller, *pb.NodeHeartbeatRequest) (*pb.NodeHeartbeatResponse, error) {
			return <-responses, nil
		})}})
	for _, step := range []struct {
		sent      *domain.AppID
		uploading []domain.AppID
		want      [2]string
	}{
		{&first, nil, [2]string{"file", ""}},
		{nil, nil, [2]string{"file", ""}},
		{&second, []domain.AppID{first}, [2]string{"file", "file"}},
		{&second, nil, [2]string{"", "file"}},
	} {
		response := &pb.NodeHeartbeatResponse{}
		if step.sent != nil {
			response.SystemCredentialsForApps = []*pb.SystemCredentialsForApps{{AppId: encodeAppID(*step.sent), CredentialsForApp: []byte("file")}}
		}
		responses <- response
		_, err := tracker.Heartbeat(t.Context(), domain.Report{KeepAlive: step.uploading})
		must(t, err)
		if got := [2]string{string(tracker.FreshTokens(first)), string(tracker.FreshTokens(second))}; got != step.want {
			t.Errorf("got the tokens %q, want %q", got, step.want)
		}
	}
}

func TestTrackerRedialsAConnectionThatEndedBetweenCalls(t *testing.T) {
	tracker := newTracker(t, TrackerOptions{Addresses: []string{serveManager(t, nil, always(&pb.NodeHeartbeatResponse{}, nil))}})
	for range 2 {
		_, err := tracker.Heartbeat(t.Context(), domain.Report{})
		must(t, err)
		tracker.line.client.Close()
	}
}

func TestClosingATrackerFailsItsCalls(t *testing.T) {
	reached := make(chan struct{})
	tracker := newTracker(t, TrackerOptions{Addresses: []string{serveManager(t, nil, hanging(func() { close(reached) }))}})
	go func() {
		<-reached
		tracker.Close()
	}()
	for range 2 {
		if _, err := tracker.Heartbeat(t.Context(), domain.Report{}); !errors.Is(err, net.ErrClosed) {
			t.Errorf("got %v", err)
		}
	}
}

func TestTrackerWithoutAnAddressSaysSo(t *testing.T) {
	wantFailure(t, newTracker(t, TrackerOptions{}).Unregister(t.Context()), "ResourceManager", "no ResourceManager address")
}
