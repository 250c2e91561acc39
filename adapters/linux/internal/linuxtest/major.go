package linuxtest

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// Major reserves a major device number that no driver and no other test has.
func Major(t *testing.T) uint32 {
	t.Helper()
	const first, count = 1000, 3000
	for _, index := range rand.Perm(count) {
		if socket, err := net.Listen("unix", "@bobbin-test-major-"+strconv.Itoa(first+index)); err == nil {
			t.Cleanup(func() { socket.Close() })
			return uint32(first + index)
		}
	}
	t.Fatal("every major number for tests is taken")
	return 0
}
