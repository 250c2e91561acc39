package yarn

import (
	"cmp"
	"context"
	"errors"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
	"bobbin/adapters/kerberos"
	"bobbin/domain"
)

var administration = ipc.Protocol{Name: "org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocolPB", Version: 1}

// Withhold has the active ResourceManager give a node no more containers, until that registers again. Those that it has run on.
// The addresses are those for administrators, and the caller must be one.
func Withhold(ctx context.Context, node Identity, options RosterOptions, login *kerberos.Login) (failures error) {
	const never = -1
	dialer := kerberos.Dialer{Protocol: administration, Settings: options.Security, ServerKey: ManagerPrincipalKey, User: cmp.Or(options.User, "yarn"), Login: login}
	request := &pb.UpdateNodeResourceRequest{NodeResourceMap: []*pb.NodeResourceMap{{
		NodeId:         node.encode(),
		ResourceOption: &pb.ResourceOption{Resource: encodeCapacity(domain.Capacity{}), OverCommitTimeout: new(int32(never))},
	}}}
	const method = "updateNodeResource"
	call := func(address string) error {
		ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, errNoAnswer)
		defer cancel()
		client, err := dialer.Dial(ctx, address)
		if err != nil {
			return err
		}
		defer client.Close()
		return client.Call(ctx, method, request, &pb.UpdateNodeResourceResponse{})
	}
	for _, address := range options.Addresses { // a standby listens here too, and refuses
		err := call(address)
		if err == nil {
			return nil
		}
		failures = errors.Join(failures, callError(method, address, err))
	}
	return failures
}
