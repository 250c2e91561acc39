package linux

import (
	"net"
	"net/netip"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/domain"
)

func TestAPeerOnThisHostIsKnownHoweverItConnects(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp4", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	own := listener.Addr().(*net.TCPAddr).AddrPort()
	plain := &unix.SockaddrInet4{Port: int(own.Port()), Addr: own.Addr().As4()}
	for name, way := range map[string]struct {
		family int
		to     unix.Sockaddr
		device string
	}{
		"plainly":           {unix.AF_INET, plain, ""},
		"bound to a device": {unix.AF_INET, plain, "lo"},
		"from IPv6":         {unix.AF_INET6, &unix.SockaddrInet6{Port: int(own.Port()), Addr: own.Addr().As16()}, ""},
	} {
		fd, err := unix.Socket(way.family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		must(t, err)
		must(t, unix.BindToDevice(fd, way.device))
		must(t, unix.Connect(fd, way.to))
		accepted, err := listener.Accept()
		must(t, err)
		peer := accepted.RemoteAddr().(*net.TCPAddr).AddrPort()
		uid, local, err := PeerOwner(own, peer)
		must(t, err)
		equal(t, name+", it is local and ours", local && uid == domain.UID(os.Geteuid()), true)

		must(t, unix.Close(fd))
		must(t, accepted.Close())
		_, _, err = PeerOwner(own, netip.AddrPortFrom(peer.Addr(), 1))
		refused(t, err, "no process has the socket")
	}
	_, local, err := PeerOwner(own, netip.MustParseAddrPort("192.0.2.1:1234"))
	must(t, err)
	equal(t, "another host's address is local", local, false)
}
