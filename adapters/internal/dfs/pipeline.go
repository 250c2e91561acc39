package dfs

import (
	"context"
	"fmt"
	"maps"
	"net"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
)

const (
	probePatience = 2 * time.Second
	// maxSuspects bounds what each write has to look at first.
	maxSuspects = 32
	// suspicion outlasts the NameNode's offers of a dead DataNode.
	suspicion = 15 * time.Minute
)

// dataNodes are named by their addresses.
type dataNodes map[string]*pb.DatanodeInfo

// suspects are the DataNodes of writes that have failed. A NameNode offers a dead one for ten
// minutes, the worker's own first, and the library cannot leave one out. Its DatanodeRecovery stays
// off: that only drops a DataNode, where a write that starts again has all its replicas.
type suspects struct {
	mutex sync.Mutex
	nodes dataNodes
	until time.Time
}

func (s *suspects) add(pipeline dataNodes) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.nodes == nil || len(s.nodes) >= maxSuspects {
		s.nodes = dataNodes{}
	}
	maps.Copy(s.nodes, pipeline)
	s.until = time.Now().Add(suspicion)
}

// dead returns those that take no connection, and forgets the others.
func (s *suspects) dead(ctx context.Context) (dead []*pb.DatanodeInfo) {
	s.mutex.Lock()
	if time.Now().After(s.until) {
		clear(s.nodes)
	}
	all := maps.Clone(s.nodes)
	s.mutex.Unlock()
	var probes sync.WaitGroup
	for address, node := range all {
		probes.Go(func() {
			conn, err := (&net.Dialer{Timeout: probePatience}).DialContext(ctx, "tcp", address)
			s.mutex.Lock()
			defer s.mutex.Unlock()
			if err != nil {
				dead = append(dead, node)
				return
			}
			_ = conn.Close()
			delete(s.nodes, address)
		})
	}
	probes.Wait()
	return dead
}

// addBlock asks for a block on other DataNodes than the excluded, and notes which they are.
func (c *client) addBlock(request *ipc.Request) ([]byte, error) {
	exclusion, err := proto.Marshal(&pb.AddBlockRequest{ExcludeNodes: *c.excluded.Load()})
	if err != nil {
		return nil, err
	}
	request.AddFields(exclusion)
	encoded, err := c.nameNode.call(c.sockets.ctx, request)
	if err != nil {
		return nil, err
	}
	answer := &pb.AddBlockResponse{}
	err = proto.Unmarshal(encoded, answer)
	pipeline := dataNodes{}
	for _, node := range answer.GetBlock().GetLocs() {
		host := node.GetId().GetIpAddr()
		if c.rules.byName {
			host = node.GetId().GetHostName()
		}
		pipeline[net.JoinHostPort(host, fmt.Sprint(node.GetId().GetXferPort()))] = node
	}
	c.pipeline.Store(&pipeline)
	return encoded, err
}
