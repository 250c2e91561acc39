package zookeeper

import (
	"context"
	"errors"
	"io/fs"

	"github.com/go-zookeeper/zk"

	"bobbin/domain/registry"
)

// office is the node that the keeper's session holds.
const office = registry.System + "/bobbin-keeper"

// Campaign implements [bobbin/ports.Election]. The office has the ACL of its parent, and falls vacant with its holder's session.
func (t *Tree) Campaign(ctx context.Context) (bool, error) {
	held := make(chan bool, 1)
	err := t.call(ctx, func(bool) error {
		taken, stat, err := t.conn.Exists(t.full(office))
		elected := taken && stat.EphemeralOwner == t.conn.SessionID()
		if err == nil && !taken {
			var acl []zk.ACL
			if acl, _, err = t.conn.GetACL(t.full(office.Parent())); err == nil {
				_, err = t.conn.Create(t.full(office), []byte{}, zk.FlagEphemeral, acl)
			}
			elected = err == nil
		}
		if err == nil {
			held <- elected
		}
		return err
	})
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	return err == nil && <-held, err
}
