package dfs

import (
	"fmt"
	"slices"
	"time"

	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/sasl"
)

// transferRules say how to talk to DataNodes.
type transferRules struct {
	byName bool
	// patience is how long one may be silent.
	patience time.Duration
	// levels are those that are acceptable, best first. Without any there is no handshake.
	levels []sasl.Protection
	// key, unless nil, is the NameNode's for encrypted transfers, which replaces a block's token in the handshake.
	key *pb.DataEncryptionKey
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

// guardsData reports whether the bytes themselves must be signed or encrypted.
func (r transferRules) guardsData() bool {
	return len(r.levels) > 0 && !slices.Contains(r.levels, sasl.Authentication)
}

// shakesHands leaves out a DataNode on a privileged port, which expects no handshake unless it encrypts.
func (r transferRules) shakesHands(node *pb.DatanodeInfo) bool {
	const firstUnprivileged = 1024
	return r.guardsData() || len(r.levels) > 0 && node.GetId().GetXferPort() >= firstUnprivileged
}

// GuardsData reports whether the settings or the NameNode forbid a file's bytes, or calls about it, to travel unprotected.
func (s *Session) GuardsData() (bool, error) {
	defaults, err := s.defaults()
	return defaults.GetEncryptDataTransfer() || s.nameNode.transfers.guardsData() || s.nameNode.guarded, err
}

// transferRules adds the NameNode's demands to the settings'. It is called for each connection, since keys expire.
func (s *Session) transferRules(patience time.Duration) (transferRules, error) {
	rules := s.nameNode.transfers
	rules.patience = patience
	defaults, err := s.defaults()
	if err != nil || !defaults.GetEncryptDataTransfer() {
		return rules, err
	}
	answer := &pb.GetDataEncryptionKeyResponse{}
	err = s.call("getDataEncryptionKey", &pb.GetDataEncryptionKeyRequest{}, answer)
	rules.levels, rules.key = encrypted, answer.GetDataEncryptionKey()
	return rules, err
}
