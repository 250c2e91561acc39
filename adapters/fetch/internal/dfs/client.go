package dfs

import (
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// client is the library's client together with its sockets.
type client struct {
	sockets *sockets
	hdfs    *hdfs.Client // nil until connected
}

func newClient(patience time.Duration) *client { return &client{sockets: newSockets(patience)} }

// connect dials a NameNode, unless that is done already.
func (c *client) connect(options hdfs.ClientOptions) (err error) {
	if c.hdfs == nil {
		options.NamenodeDialFunc = c.sockets.dialNameNode
		options.DatanodeDialFunc = c.sockets.dialDataNode
		c.hdfs, err = hdfs.NewClient(options)
	}
	return err
}

func (c *client) close() {
	// The library's Close waits for a request under way, so end that first.
	c.sockets.close()
	if c.hdfs != nil {
		_ = c.hdfs.Close()
	}
}
