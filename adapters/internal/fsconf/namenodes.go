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

func withPort(address string) string {
	address = strings.TrimPrefix(address, "hdfs://")
	if _, _, err := net.SplitHostPort(address); err == nil {
		return address
	}
	return net.JoinHostPort(strings.Trim(address, "[]"), defaultPort)
}
