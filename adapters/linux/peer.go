package linux

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"bobbin/domain"
)

// PeerOwner returns the uid at the other end of a TCP connection, if that is on this host.
func PeerOwner(own, peer netip.AddrPort) (uid domain.UID, local bool, err error) {
	if local, err = isLocal(peer.Addr()); !local {
		return 0, false, err
	}
	// All are listed, since asking for one would miss a socket that is bound to a device, or is an IPv6 one with IPv4 addresses.
	for _, family := range []uint8{unix.AF_INET, unix.AF_INET6} {
		sockets, failure := netlink.SocketDiagTCP(family)
		err = errors.Join(err, failure)
		for _, s := range sockets {
			id := &s.ID
			if s.INode != 0 && id.SourcePort == peer.Port() && id.DestinationPort == own.Port() && isSame(id.Source, peer.Addr()) && isSame(id.Destination, own.Addr()) {
				return domain.UID(s.UID), true, nil
			}
		}
	}
	return 0, true, errors.Join(fmt.Errorf("no process has the socket of %s", peer), err)
}

func isLocal(address netip.Addr) (bool, error) {
	if address.IsLoopback() {
		return true, nil
	}
	own, err := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		network, is := a.(*net.IPNet)
		return is && isSame(network.IP, address)
	}), err
}

func isSame(ip net.IP, address netip.Addr) bool { return ip.Equal(address.AsSlice()) }
