package kerberos

import (
	"context"
	"errors"

	"google.golang.org/protobuf/types/known/emptypb"

	"bobbin/adapters/internal/ipc"
)

// ErrOtherService means that a server lacks the protocol.
var ErrOtherService = errors.New("it is another of Hadoop's services")

// Probe succeeds if a server admits the caller and has the protocol. It calls a method
// that none has, since a server says no word of either until it is asked something.
func (d Dialer) Probe(ctx context.Context, address string) error {
	client, err := d.Dial(ctx, address)
	if err != nil {
		return err
	}
	defer client.Close()
	err = client.Call(ctx, "bobbinDoctor", &emptypb.Empty{}, &emptypb.Empty{})
	switch remote, answered := errors.AsType[*ipc.RemoteError](err); {
	case answered && remote.Named("RpcNoSuchMethodException"):
		return nil
	case answered && remote.Named("RpcNoSuchProtocolException"):
		return ErrOtherService
	default:
		return err
	}
}
