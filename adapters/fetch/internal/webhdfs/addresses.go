package webhdfs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"

	"bobbin/adapters/fetch/internal/source"
)

// listener is one of a NameNode's servers, by its setting and default port.
type listener struct{ key, port string }

var (
	rpcListener   = listener{"dfs.namenode.rpc-address", "8020"}
	httpListener  = listener{"dfs.namenode.http-address", "9870"}
	httpsListener = listener{"dfs.namenode.https-address", "9871"}
)

// addresses returns a name service's addresses, or else the authority itself.
func (l listener) addresses(authority string, settings source.Settings) ([]string, error) {
	if authority == "" {
		return nil, errors.New("the URL names no NameNode, and fs.defaultFS has another scheme")
	}
	var addresses []string
	for _, suffix := range members(authority, settings) {
		address, found := l.configured(suffix, settings)
		if !found {
			return nil, fmt.Errorf("the name service %q lacks the setting %s%s", authority, l.key, suffix)
		}
		addresses = append(addresses, address)
	}
	if len(addresses) == 0 {
		addresses = append(addresses, l.withPort(authority))
	}
	return addresses, nil
}

// beside returns this listener's addresses on the NameNodes that an hdfs: authority names.
func (l listener) beside(authority string, settings source.Settings) ([]string, error) {
	if len(members(authority, settings)) > 0 {
		return l.addresses(authority, settings)
	}
	rpc := rpcListener.withPort(authority)
	for _, suffix := range slices.Sorted(maps.Keys(settings.Under(rpcListener.key))) {
		if rpcListener.withPort(settings.Get(rpcListener.key+suffix)) == rpc {
			if address, found := l.configured(suffix, settings); found {
				return []string{address}, nil
			}
		}
	}
	host, _, _ := net.SplitHostPort(rpc)
	_, port, _ := net.SplitHostPort(settings.Get(l.key))
	return []string{net.JoinHostPort(host, cmp.Or(port, l.port))}, nil
}

// members returns the suffixes of the keys of a name service's NameNodes.
func members(service string, settings source.Settings) []string {
	var suffixes []string
	for _, id := range settings.List("dfs.ha.namenodes." + service) {
		suffixes = append(suffixes, "."+service+"."+id)
	}
	if len(suffixes) == 0 && settings.Get(rpcListener.key+"."+service) != "" {
		return []string{"." + service}
	}
	return suffixes
}

// configured returns one NameNode's address. A web server that is unset, or on the wildcard address, is on the RPC host.
func (l listener) configured(suffix string, settings source.Settings) (string, bool) {
	own, rpc := settings.Get(l.key+suffix), settings.Get(rpcListener.key+suffix)
	if own == "" && rpc == "" {
		return "", false
	}
	host, port, _ := net.SplitHostPort(l.withPort(cmp.Or(own, settings.Get(l.key))))
	if rpc != "" && (own == "" || host == "" || net.ParseIP(host).IsUnspecified()) {
		host, _, _ = net.SplitHostPort(rpcListener.withPort(rpc))
	}
	return net.JoinHostPort(host, port), true
}

func (l listener) withPort(address string) string {
	address = strings.TrimPrefix(address, "hdfs://")
	if _, _, err := net.SplitHostPort(address); err == nil {
		return address
	}
	return net.JoinHostPort(strings.Trim(address, "[]"), l.port)
}
