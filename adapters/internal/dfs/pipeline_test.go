package dfs

import (
	"net"
	"testing"
	"time"

	"bobbin/adapters/internal/pb"
)

func TestASuspectIsLeftOutUntilItAnswersOrTheSuspicionEnds(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	const nobodyListens = "127.0.0.1:0"
	var s suspects
	silent := &pb.DatanodeInfo{}
	s.add(dataNodes{listener.Addr().String(): {}, nobodyListens: silent})

	for range 2 {
		if dead := s.dead(t.Context()); len(dead) != 1 || dead[0] != silent {
			t.Fatalf("%d DataNodes are left out, want the silent one alone", len(dead))
		}
		listener.Close() // it has answered, so it is not asked again
	}
	s.until = s.until.Add(-suspicion - time.Second)
	if dead := s.dead(t.Context()); len(dead) != 0 {
		t.Error("a DataNode is still left out after its suspicion")
	}
}
