package linux

import (
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/vishvananda/netlink"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain"
)

// echoServer answers each datagram with all that it has heard.
const echoServer = `/usr/bin/python3 -IS -c '
import socket
server, heard = socket.socket(type=socket.SOCK_DGRAM), b""
abstract = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
abstract.bind("\0alice")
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
			if !round.loopback.Private {
				r.run(r.bob, `/usr/bin/python3 -IS -c 'import socket; socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).connect("\0alice")'`)
			}
			r.run(r.bob, `mkdir from to; touch from/file; /usr/bin/python3 -IS -c 'import os; os.rename("from/file", "to/file")'`) // which Landlock can forbid
			equal(t, fmt.Sprintf("what it has heard with %+v", round.loopback), heard(), round.want)
		}
	})
}

// The kernel finds a datagram's sender by its source, which any account may set to another address of loopback.
const sendAsTheServer = `
import socket, struct, sys
port = int(sys.argv[1])
line = socket.socket(type=socket.SOCK_DGRAM)
line.bind(("127.0.0.9", port))
line.sendto(b"b", ("127.0.0.1", port))
line.sendmsg([b"B"], [(socket.IPPROTO_IP, 8, struct.pack("i4B4x", 0, 127, 0, 0, 1))], 0, ("127.0.0.1", port))`

func TestOnlyItsOwnAccountReachesTheLoopbackOfAJobThatRunsAsItsSubmitter(t *testing.T) {
	t.Parallel()
	withOwnAccounts(t, func(t *testing.T) {
		r := openRig(t, asSubmitter, func(r *rig) { r.config.Loopback = Loopback{Private: true, Required: true} })
		server := r.start(r.alice, `/usr/bin/python3 -IS -uc '
import socket
server = socket.socket(type=socket.SOCK_DGRAM)
server.bind(("127.0.0.1", 0))
print(server.getsockname()[1])
while True: print(server.recv(9).decode())' >`+r.shared+`/heard &
until [ -s `+r.shared+`/heard ]; do sleep 0.01; done`)
		defer r.end(server)
		heard := func() []string { return strings.Fields(read(t, r.shared+"/heard")) }
		port := heard()[0]
		must(t, linuxtest.As(r.id(bobID), exec.Command("/usr/bin/python3", "-ISc", sendAsTheServer, port)).Run())
		await(t, "alice's account to be heard", func() bool {
			must(t, linuxtest.As(r.id(aliceID), exec.Command("bash", "-c", "printf a >/dev/udp/127.0.0.1/"+port)).Run())
			return len(heard()) > 1
		})
		equal(t, "the first that it has heard", heard()[1], "a")
	})
}
