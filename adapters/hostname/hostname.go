// Package hostname makes hosts' names canonical as Java does, so that Bobbin and Hadoop agree on them.
package hostname

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// Resolver is what a [net.Resolver] does.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
	LookupAddr(ctx context.Context, address string) ([]string, error)
}

// System is the host's resolver. It asks no server for the name of a loopback address, which only /etc/hosts can know.
type System struct{}

// LookupNetIP implements [Resolver].
func (System) LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error) {
	return net.DefaultResolver.LookupNetIP(ctx, network, host)
}

// LookupAddr implements [Resolver].
func (System) LookupAddr(ctx context.Context, address string) ([]string, error) {
	if !net.ParseIP(address).IsLoopback() {
		return net.DefaultResolver.LookupAddr(ctx, address)
	}
	offline := net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) { return nil, errors.ErrUnsupported }}
	names, _ := offline.LookupAddr(ctx, address) // it fails just when there is none
	return names, nil
}

// Address returns the address that Java takes a host for: its first, and one of IPv4 if it has any.
func Address(ctx context.Context, resolver Resolver, host string) (netip.Addr, error) {
	addresses, err := resolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return netip.Addr{}, err
	}
	first := slices.IndexFunc(addresses, func(address netip.Addr) bool { return address.Unmap().Is4() })
	return addresses[max(first, 0)].Unmap(), nil
}

// Of returns an address's name, or "" if it has none that leads back to it. It fails only if the resolver could not tell.
func Of(ctx context.Context, resolver Resolver, address netip.Addr) (string, error) {
	names, err := resolver.LookupAddr(ctx, address.String())
	if len(names) == 0 {
		return "", unlessNotFound(err)
	}
	name := strings.TrimSuffix(names[0], ".")
	addresses, err := resolver.LookupNetIP(ctx, "ip", name)
	if !slices.ContainsFunc(addresses, func(back netip.Addr) bool { return back.Unmap() == address }) {
		return "", unlessNotFound(err)
	}
	return name, nil
}

func unlessNotFound(err error) error {
	if failure, is := errors.AsType[*net.DNSError](err); is && failure.IsNotFound {
		return nil
	}
	return err
}
