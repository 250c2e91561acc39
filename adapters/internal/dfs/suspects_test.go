package dfs

import (
	"strconv"
	"testing"
	"time"

	"bobbin/adapters/internal/pb"
)

func dataNode(name string) *pb.DatanodeInfo {
	return &pb.DatanodeInfo{Id: &pb.DatanodeID{IpAddr: &name, HostName: &name, DatanodeUuid: &name, XferPort: new(uint32(1))}}
}

func TestASuspectComesLastUntilItCarriesABlockOrTheSuspicionEnds(t *testing.T) {
	var s suspects
	a, b, c, now := dataNode("a"), dataNode("b"), dataNode("c"), time.Unix(0, 0)
	want := func(order string, excluded int) {
		t.Helper()
		got := ""
		for _, node := range s.rank([]*pb.DatanodeInfo{a, b, c}, now) {
			got += idOf(node)
		}
		if listed := len(s.list(now)); got != order || listed != excluded {
			t.Errorf("got the order %s and %d excluded, want %s and %d", got, listed, order, excluded)
		}
	}
	want("abc", 0)
	s.add(b, now)
	now = now.Add(time.Minute)
	s.add(a, now)
	want("cba", 2)
	now = now.Add(suspicion - time.Second)
	want("bca", 1)
	s.acquit(a)
	want("abc", 0)

	for i := range 3 * maxSuspects {
		if s.add(dataNode(strconv.Itoa(i)), now); len(s.list(now)) > maxSuspects {
			t.Fatalf("there are %d suspects", len(s.list(now)))
		}
	}
}
