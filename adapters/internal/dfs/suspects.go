package dfs

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"bobbin/adapters/internal/pb"
)

const (
	// maxSuspects bounds what each request for a block has to exclude.
	maxSuspects = 32
	// suspicion outlasts the ten minutes for which a NameNode offers a dead DataNode, the worker's own first.
	suspicion = 15 * time.Minute
)

// suspects are the DataNodes that have failed a transfer, and are used only where no other will do.
// That one accepts a connection proves nothing, since the kernel does so for a frozen one.
type suspects struct {
	mu    sync.Mutex
	nodes map[string]suspect // by their UUIDs
}

type suspect struct {
	node  *pb.DatanodeInfo
	until time.Time
}

func idOf(node *pb.DatanodeInfo) string { return node.GetId().GetDatanodeUuid() }

func (s *suspects) add(node *pb.DatanodeInfo, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.nodes == nil || len(s.nodes) >= maxSuspects { // so many point to a fault of this host's
		s.nodes = map[string]suspect{}
	}
	s.nodes[idOf(node)] = suspect{node: node, until: now.Add(suspicion)}
}

// acquit is for DataNodes that have carried a block.
func (s *suspects) acquit(nodes ...*pb.DatanodeInfo) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, node := range nodes {
		delete(s.nodes, idOf(node))
	}
}

func (s *suspects) list(now time.Time) (nodes []*pb.DatanodeInfo) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.nodes, func(_ string, each suspect) bool { return now.After(each.until) })
	for _, each := range s.nodes {
		nodes = append(nodes, each.node)
	}
	return nodes
}

// rank keeps the NameNode's order, but puts the suspects last, and the latest of them at the very end.
func (s *suspects) rank(nodes []*pb.DatanodeInfo, now time.Time) []*pb.DatanodeInfo {
	s.mu.Lock()
	defer s.mu.Unlock()
	left := func(node *pb.DatanodeInfo) time.Duration { return max(s.nodes[idOf(node)].until.Sub(now), 0) }
	return slices.SortedStableFunc(slices.Values(nodes), func(a, b *pb.DatanodeInfo) int { return cmp.Compare(left(a), left(b)) })
}

// suspect blames no DataNode for a transfer that was cancelled.
func (s *Session) suspect(node *pb.DatanodeInfo) {
	if s.ctx.Err() == nil {
		s.client.suspects.add(node, time.Now())
	}
}
