package sharedcache

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
	"bobbin/adapters/kerberos"
)

var uploaderProtocol = ipc.Protocol{Name: "org.apache.hadoop.yarn.server.api.SCMUploaderProtocolPB", Version: 1}

// manager is the SharedCacheManager.
type manager struct {
	address string
	dialer  kerberos.Dialer
}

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

// call has a connection of its own. Uploads are too rare to keep one.
func (m manager) call(ctx context.Context, method string, request, response proto.Message) error {
	client, err := m.dialer.Dial(ctx, m.address)
	if err == nil {
		defer client.Close()
		err = client.Call(ctx, method, request, response)
	}
	if err != nil {
		return fmt.Errorf("%s at SharedCacheManager %s: %w", method, m.address, err)
	}
	return nil
}

// Probe succeeds if the manager would take this node's calls.
func (u *Uploader) Probe(ctx context.Context) error {
	return u.manager.dialer.Probe(ctx, u.manager.address)
}
