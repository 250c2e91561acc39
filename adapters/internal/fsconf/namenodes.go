package fsconf

import (
	"errors"
	"fmt"
	"net"
	"strings"
)

const defaultPort = "8020"

// NameNodes returns the addresses behind an authority: a name service's, or the host itself.
func NameNodes(authority string, settings map[string]string) ([]string, error) {
	if authority == "" {
		return nil, errors.New("the URL names no NameNode, and fs.defaultFS is not an hdfs: URL")
	}
	addressKey := "dfs.namenode.rpc-address." + authority
	var addresses []string
	for id := range strings.SplitSeq(settings["dfs.ha.namenodes."+authority], ",") {
		if id = strings.TrimSpace(id); id == "" {
			continue
		}
		address := strings.TrimSpace(settings[addressKey+"."+id])
		if address == "" {
			return nil, fmt.Errorf("the name service %q lacks the setting %s.%s", authority, addressKey, id)
		}
		addresses = append(addresses, withPort(address))
	}
	if len(addresses) > 0 {
		return addresses, nil
	}
	if address := strings.TrimSpace(settings[addressKey]); address != "" {
		return []string{withPort(address)}, nil
	}
	return []string{withPort(authority)}, nil
}

// IsNameService reports whether an authority is one that the settings define.
func IsNameService(authority string, settings Settings) bool {
	return len(settings.List("dfs.ha.namenodes."+authority)) > 0 || settings.Get("dfs.namenode.rpc-address."+authority) != ""
}

// withoutLogicalPort drops the port from a name service's authority. Hadoop's FileContext puts the
// scheme's default port into every URL that it qualifies, such as those of MapReduce's job files.
func withoutLogicalPort(scheme, authority string, settings Settings) (string, error) {
	name, port, err := net.SplitHostPort(authority)
	if err != nil || !IsNameService(name, settings) {
		return authority, nil //nolint:nilerr // it has no port
	}
	// A name service of one NameNode may well be called after that NameNode's host.
	logical := len(settings.List("dfs.ha.namenodes."+name)) > 0
	switch {
	case scheme == "hdfs" && (port == defaultPort || port == ""):
		return name, nil
	case scheme == "hdfs" && logical:
		return authority, fmt.Errorf("%q is a name service, which has no port %s", name, port)
	case (scheme == "webhdfs" || scheme == "swebhdfs") && logical: // Hadoop takes any port here
		return name, nil
	default:
		return authority, nil
	}
}

func withPort(address string) string {
	address = strings.TrimPrefix(address, "hdfs://")
	if _, _, err := net.SplitHostPort(address); err == nil {
		return address
	}
	return net.JoinHostPort(strings.Trim(address, "[]"), defaultPort)
}
