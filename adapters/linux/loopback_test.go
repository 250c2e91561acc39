package linux

import (
	"errors"
	"fmt"
	"net"
	"testing"

	"github.com/vishvananda/netlink"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain"
)

// echoServer answers each datagram with all that it has heard.
const echoServer = `/usr/bin/python3 -IS -c '
import socket
server, heard = socket.socket(type=socket.SOCK_DGRAM), b""
server.bind(("127.0.0.1", 7000))
while True:
    word, peer = server.recvfrom(99)
    heard += word
    server.sendto(heard, peer)' &`

// scenarios/host/network has each kind of socket.
func TestARunningContainersLoopbackFollowsEachWardensSettings(t *testing.T) {
	t.Parallel()
	linuxtest.InOwnNetwork(t, func() {
		lo, err := netlink.LinkByName("lo")
		must(t, errors.Join(err, netlink.LinkSetUp(lo)))
		r := pooledRig(t)
		r.start(r.alice, echoServer)
		heard := func() string {
			line, err := net.Dial("udp", "127.0.0.1:7000")
			must(t, err)
			defer line.Close()
			_, err = line.Write([]byte("."))
			must(t, err)
			answer := make([]byte, 99)
			length, _ := line.Read(answer) // which is refused until the server is there
			return string(answer[:length])
		}
		await(t, "the server", func() bool { return heard() != "" })
		for _, round := range []struct {
			loopback Loopback
			want     string
		}{
			{Loopback{}, ".ab."},
			{Loopback{Private: true, Required: true}, ".ab.a."},
			{Loopback{Private: true, Required: true}, ".ab.a.a."},
			{Loopback{}, ".ab.a.a.ab."},
		} {
			r.config.Loopback = round.loopback
			r.open()
			for _, tenant := range []domain.Tenant{r.alice, r.bob} {
				r.run(tenant, fmt.Sprintf("printf %c >/dev/udp/127.0.0.1/7000", tenant.User[0]))
			}
			r.run(r.bob, `mkdir from to; touch from/file; /usr/bin/python3 -IS -c 'import os; os.rename("from/file", "to/file")'`) // which Landlock can forbid
			equal(t, fmt.Sprintf("what it has heard with %+v", round.loopback), heard(), round.want)
		}
	})
}
