package dfs

import (
	"context"
	"net"
	"sync/atomic"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
)

// leaseInterval is well within the minute after which another client may take a file over.
const leaseInterval = 20 * time.Second

// client is the library's client together with its connections. It serves one session at a time.
type client struct {
	sockets  *sockets
	nameNode *nameNode
	rules    transferRules
	hdfs     *hdfs.Client // nil until first used

	// failure is how the library's last call to the NameNode failed, which its own error does not keep.
	failure atomic.Pointer[error]
	// leaseDue is when to renew the lease, and nil unless a file is being written.
	leaseDue atomic.Pointer[time.Time]
	// excluded are the DataNodes that the file being written must avoid, and pipeline has those of its last block.
	excluded atomic.Pointer[[]*pb.DatanodeInfo]
	pipeline atomic.Pointer[dataNodes]
}

func newClient(way route, rules transferRules) *client {
	return &client{sockets: newSockets(way.patience()), nameNode: &nameNode{route: way}, rules: rules}
}

func (c *client) library() (_ *hdfs.Client, err error) {
	if c.hdfs == nil {
		c.hdfs, err = hdfs.NewClient(hdfs.ClientOptions{
			Addresses: c.nameNode.addresses[:1], User: c.nameNode.user,
			NamenodeDialFunc: func(context.Context, string, string) (net.Conn, error) { return ipc.NewBridge(c.carry), nil },

			DatanodeDialFunc: c.dialDataNode, UseDatanodeHostname: c.rules.byName,
		})
	}
	return c.hdfs, err
}

func (c *client) dialDataNode(_ context.Context, network, address string) (net.Conn, error) {
	guard, err := c.guard()
	if err != nil {
		return nil, err
	}
	return c.sockets.dialDataNode(network, address, guard)
}

// carry takes one of the library's calls to the NameNode.
func (c *client) carry(request *ipc.Request) ([]byte, error) {
	if request.Method == "renewLease" { // every second, and from a goroutine of its own
		due := c.leaseDue.Load()
		if due == nil || time.Now().Before(*due) || !c.leaseDue.CompareAndSwap(due, new(time.Now().Add(leaseInterval))) {
			return nil, nil
		}
		return c.nameNode.call(c.sockets.ctx, request)
	}
	result, err := c.relay(request)
	c.failure.Store(&err)
	return result, err
}

func (c *client) relay(request *ipc.Request) ([]byte, error) {
	if request.Method == "addBlock" {
		return c.addBlock(request)
	}
	switch result, err := c.nameNode.call(c.sockets.ctx, request); {
	case err != nil:
		return nil, err
	case request.Method == "getServerDefaults":
		return c.noteDefaults(result)
	case request.Method == "getBlockLocations":
		return result, checkClosed(result)
	default:
		return result, nil
	}
}

// causeOf returns the failure behind an error of the library.
func (c *client) causeOf(err error) error {
	if failure := c.failure.Swap(nil); err != nil && failure != nil && *failure != nil {
		return *failure
	}
	return err
}

func (c *client) close() {
	// The library's Close waits for a request under way, so end that first.
	c.sockets.close()
	if c.hdfs != nil {
		_ = c.hdfs.Close()
	}
	c.nameNode.close()
}
