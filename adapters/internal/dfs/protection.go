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
	// levels are those that are acceptable, best first. Without any there is no handshake.
	levels []sasl.Protection
}

var encrypted = []sasl.Protection{sasl.Privacy}

func readTransferRules(settings fsconf.Settings, security ipc.Security) (transferRules, error) {
	const key = "dfs.data.transfer.protection"
	rules := transferRules{byName: settings.Bool("dfs.client.use.datanode.hostname", false)}
	levels, err := sasl.ParseProtection(settings.List(key))
	switch {
	case err != nil:
		return rules, fmt.Errorf("%s: %w", key, err)
	case settings.Bool("dfs.encrypt.data.transfer", false):
		rules.levels = encrypted
	case security.Kerberos && settings.Get(key) != "": // otherwise DataNodes expect no handshake
		rules.levels = levels
	}
	return rules, nil
}

// least returns the weakest of the levels, by the library's name.
func (r transferRules) least() string {
	switch {
	case len(r.levels) == 0:
		return ""
	case slices.Contains(r.levels, sasl.Authentication):
		return hdfs.DataTransferProtectionAuthentication
	case slices.Contains(r.levels, sasl.Integrity):
		return hdfs.DataTransferProtectionIntegrity
	default:
		return hdfs.DataTransferProtectionPrivacy
	}
}

// guardsData reports whether the bytes themselves must be signed or encrypted.
func (r transferRules) guardsData() bool {
	return len(r.levels) > 0 && !slices.Contains(r.levels, sasl.Authentication)
}

// GuardsData reports whether the settings or the NameNode forbid a file's bytes, or calls about it, to travel unprotected.
func (s *Session) GuardsData() (bool, error) {
	_, err := s.client.forData()
	return s.client.rules.guardsData() || s.client.nameNode.guarded, s.explain(err)
}
