package yarn

import (
	"context"
	"errors"

	"bobbin/adapters/internal/pb"
)

// ErrDisallowed means that a host is in a ResourceManager's list to exclude, or absent from its list to include.
var ErrDisallowed = errors.New("its lists of nodes disallow this host")

// Probe succeeds if the ResourceManager at an address would take the calls of a node on this host. It registers nothing.
func (t *Tracker) Probe(ctx context.Context, address string) error {
	if err := t.line.dialer.Probe(ctx, address); err != nil {
		return err
	}
	client, err := t.line.dialer.Dial(ctx, address)
	if err != nil {
		return err
	}
	defer client.Close()
	// A heartbeat is judged by its host before anything else. No node has the port 0, so one that passes is only told to register.
	request := &pb.NodeHeartbeatRequest{NodeStatus: &pb.NodeStatus{NodeId: Identity{Host: t.options.Node.Host}.encode()}}
	response := &pb.NodeHeartbeatResponse{}
	if err := client.Call(ctx, "nodeHeartbeat", request, response); err != nil {
		return err
	}
	if response.GetNodeAction() == pb.NodeAction_SHUTDOWN {
		return ErrDisallowed
	}
	return nil
}
