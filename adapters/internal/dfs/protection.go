package dfs

import (
	"fmt"
	"slices"

	"github.com/colinmarc/hdfs/v2"

	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/sasl"
)

// transferRules say how to talk to DataNodes.
type transferRules struct {
	byName bool
	// least is the weakest protection that is acceptable, by the library's name. Empty means no handshake.
	least string
}

func readTransferRules(settings fsconf.Settings, security ipc.Security) (transferRules, error) {
	const key = "dfs.data.transfer.protection"
	rules := transferRules{byName: settings.Bool("dfs.client.use.datanode.hostname", false)}
	levels, err := sasl.ParseProtection(settings.List(key))
	switch {
	case err != nil:
		return rules, fmt.Errorf("%s: %w", key, err)
	case settings.Bool("dfs.encrypt.data.transfer", false):
		rules.least = hdfs.DataTransferProtectionPrivacy
	case !security.Kerberos || settings.Get(key) == "": // DataNodes then expect no handshake
	case slices.Contains(levels, sasl.Authentication):
		rules.least = hdfs.DataTransferProtectionAuthentication
	case slices.Contains(levels, sasl.Integrity):
		rules.least = hdfs.DataTransferProtectionIntegrity
	default:
		rules.least = hdfs.DataTransferProtectionPrivacy
	}
	return rules, nil
}

// guardsData reports whether the bytes themselves must be signed or encrypted.
func (r transferRules) guardsData() bool {
	return r.least != "" && r.least != hdfs.DataTransferProtectionAuthentication
}
