package yarn

import (
	"context"
	"slices"
	"testing"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
	"bobbin/domain"
	"bobbin/ports"
)

func TestACollectorIsRepeatedUntilItIsNamedAndTheLatestStampWins(t *testing.T) {
	app := domain.AppID{Cluster: 1, Seq: 1}
	stamped := func(address string, manager, version int64) []*pb.AppCollectorData {
		return []*pb.AppCollectorData{{AppId: encodeAppID(app), AppCollectorAddr: &address, RmIdentifier: &manager, Version: &version}}
	}
	var tracker *Tracker
	announce := func(address string) func() {
		return func() { tracker.Announce(ports.Collector{App: app, Address: address}) }
	}
	type step struct {
		before, during func()
		answer         []*pb.AppCollectorData
		sent           []string
		known          string
	}
	steps, sent := make(chan step, 1), make(chan []string, 1)
	tracker = newTracker(t, TrackerOptions{Addresses: []string{serveManager(t, nil,
		func(_ context.Context, _ ipc.Caller, request *pb.NodeHeartbeatRequest) (*pb.NodeHeartbeatResponse, error) {
			s := <-steps
			if s.during != nil {
				s.during()
			}
			sent <- convertAll(request.GetRegisteringCollectors(), (*pb.AppCollectorData).GetAppCollectorAddr)
			return &pb.NodeHeartbeatResponse{AppCollectors: s.answer}, nil
		})}})
	for i, s := range []step{
		{before: announce("a"), sent: []string{"a"}, known: "a"},
		{during: announce("b"), answer: stamped("a", 1, 1), sent: []string{"a"}, known: "b"},
		{answer: stamped("b", 1, 2), sent: []string{"b"}, known: "b"},
		{answer: stamped("a", 1, 1), known: "b"},
		{answer: stamped("c", 2, 0), known: "c"},
		{before: func() { tracker.collectors.restart([]domain.AppID{app}) }, sent: []string{"c"}, known: "c"},
		{before: func() { tracker.Withdraw(app) }},
	} {
		if s.before != nil {
			s.before()
		}
		steps <- s
		_, err := tracker.Heartbeat(t.Context(), domain.Report{})
		must(t, err)
		if got, known := <-sent, tracker.Addresses()[app]; !slices.Equal(got, s.sent) || known != s.known {
			t.Errorf("step %d sent %q and knows %q, want %q and %q", i, got, known, s.sent, s.known)
		}
	}
}
