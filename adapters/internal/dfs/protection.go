package dfs

import (
	"fmt"
	"net"
	"slices"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/sasl"
)

// transferRules say how to talk to DataNodes.
type transferRules struct {
	byName bool
	// levels are those that are acceptable, best first. Without any there is no handshake.
	levels []sasl.Protection
	// keyed means that the NameNode has a key for it, which replaces a block's token.
	keyed bool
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

// GuardsData reports whether the settings or the NameNode forbid a file's bytes, or calls about it, to travel unprotected.
func (s *Session) GuardsData() (bool, error) {
	err := s.client.inform()
	return s.client.rules.guardsData() || s.client.nameNode.guarded, s.explain(err)
}

// inform asks, once, whether the NameNode demands that transfers be encrypted.
func (c *client) inform() error {
	library, err := c.library()
	if err == nil {
		_, err = library.ServerDefaults() // which it keeps
	}
	return err
}

// noteDefaults takes that demand out of the NameNode's answer, or the library would shake hands too.
func (c *client) noteDefaults(encoded []byte) ([]byte, error) {
	answer := &pb.GetServerDefaultsResponse{}
	if err := proto.Unmarshal(encoded, answer); err != nil {
		return nil, err
	}
	if answer.GetServerDefaults().GetEncryptDataTransfer() {
		c.rules.levels, c.rules.keyed = encrypted, true
	}
	answer.ServerDefaults.EncryptDataTransfer = nil
	return proto.Marshal(answer)
}

// guard returns what to put round a new connection to a DataNode.
func (c *client) guard() (func(net.Conn) net.Conn, error) {
	key, err := c.encryptionKey()
	return func(conn net.Conn) net.Conn {
		// A DataNode on a privileged port shakes no hands unless it encrypts, and so protects nothing.
		const firstUnprivileged = 1024
		at, _ := conn.RemoteAddr().(*net.TCPAddr)
		if len(c.rules.levels) == 0 || at.Port < firstUnprivileged && !c.rules.guardsData() {
			return conn
		}
		return &guardedConn{Conn: conn, levels: c.rules.levels, key: key}
	}, err
}

// encryptionKey asks anew for each connection, since keys expire and differ between NameNodes.
func (c *client) encryptionKey() (*pb.DataEncryptionKey, error) {
	if !c.rules.keyed {
		return nil, nil
	}
	encoded, err := c.nameNode.call(c.sockets.ctx, ipc.NewRequest("getDataEncryptionKey", nil))
	answer := &pb.GetDataEncryptionKeyResponse{}
	if err == nil {
		err = proto.Unmarshal(encoded, answer)
	}
	return answer.GetDataEncryptionKey(), err
}
