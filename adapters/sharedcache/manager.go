package sharedcache

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
)

var uploaderProtocol = ipc.Protocol{Name: "org.apache.hadoop.yarn.server.api.SCMUploaderProtocolPB", Version: 1}

// manager is the SharedCacheManager.
type manager struct{ address, user string }

// admit fails unless the manager wants a file with this checksum.
func (m manager) admit(ctx context.Context, checksum string) error {
	response := &pb.SCMUploaderCanUploadResponse{}
	if err := m.call(ctx, "canUpload", &pb.SCMUploaderCanUploadRequest{ResourceKey: &checksum}, response); err != nil {
		return err
	}
	if !response.GetUploadable() {
		return fmt.Errorf("the SharedCacheManager at %s does not want the file", m.address)
	}
	return nil
}

// notify reports whether the manager now has this name for the checksum, and not another.
func (m manager) notify(ctx context.Context, checksum, name string) (bool, error) {
	response := &pb.SCMUploaderNotifyResponse{}
	err := m.call(ctx, "notify", &pb.SCMUploaderNotifyRequest{ResourceKey: &checksum, Filename: &name}, response)
	return response.GetAccepted(), err
}

func (m manager) call(ctx context.Context, method string, request, response proto.Message) error {
	if err := callOnce(ctx, m.address, ipc.ClientOptions{Protocol: uploaderProtocol, User: m.user}, method, request, response); err != nil {
		return fmt.Errorf("%s at SharedCacheManager %s: %w", method, m.address, err)
	}
	return nil
}

// callOnce makes a call on a connection of its own. Uploads are too rare to keep one.
func callOnce(ctx context.Context, address string, options ipc.ClientOptions, method string, request, response proto.Message) error {
	client, err := ipc.Dial(ctx, address, options)
	if err != nil {
		return err
	}
	defer client.Close()
	return client.Call(ctx, method, request, response)
}
