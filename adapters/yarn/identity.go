package yarn

import (
	"strconv"

	"bobbin/adapters/internal/pb"
)

// Identity is how the cluster knows a node. Tokens must name its Host and Port exactly.
type Identity struct {
	Host string
	// Port is where the [Server] listens.
	Port     int
	HTTPPort int
}

// String returns the node id as Hadoop prints it, which has no brackets around an IPv6 address.
func (n Identity) String() string { return n.Host + ":" + strconv.Itoa(n.Port) }

func (n Identity) encode() *pb.NodeID {
	return &pb.NodeID{Host: encodeText(n.Host), Port: new(int32(n.Port))}
}
