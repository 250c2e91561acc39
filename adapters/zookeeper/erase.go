package zookeeper

import (
	"context"
	"errors"

	"github.com/go-zookeeper/zk"

	"bobbin/ports"
)

// Delete implements [ports.Tree].
func (t *Tree) Delete(ctx context.Context, nodes []ports.TreeNode) []error {
	errs := make([]error, len(nodes))
	sideBySide(len(nodes), func(i int) {
		if len(nodes[i].Path) > maxPathBytes {
			errs[i] = errLongPath
			return
		}
		path, stamp := t.full(nodes[i].Path), nodes[i].Stamp
		errs[i] = t.call(ctx, func(bool) error {
			if stamp == 0 {
				return t.conn.Delete(path, anyVersion)
			}
			return t.ifUnchanged(path, stamp, func(version int32) any { return &zk.DeleteRequest{Path: path, Version: version} })
		})
	})
	return errs
}

// Blank implements [ports.Tree].
func (t *Tree) Blank(ctx context.Context, node ports.TreeNode) error {
	if len(node.Path) > maxPathBytes {
		return errLongPath
	}
	path := t.full(node.Path)
	return t.call(ctx, func(bool) error {
		return t.ifUnchanged(path, node.Stamp, func(version int32) any { return &zk.SetDataRequest{Path: path, Data: []byte{}, Version: version} })
	})
}

// ifUnchanged makes a request only of the very node that was read. ZooKeeper compares just versions, and a service
// that removes its record and binds it again has the same one. So the node gets a child for a moment, which no
// successor would have, and the request is made in one transaction with that child's deletion.
func (t *Tree) ifUnchanged(path string, stamp int64, request func(version int32) any) error {
	pin, requests := path+"/bobbin-purge", []any(nil)
	switch _, err := t.conn.Create(pin, []byte{}, zk.FlagEphemeral, zk.WorldACL(zk.PermRead)); {
	case err == nil, errors.Is(err, zk.ErrNodeExists):
		requests = append(requests, &zk.DeleteRequest{Path: pin, Version: anyVersion})
	case !errors.Is(err, zk.ErrNoChildrenForEphemerals):
		return err
	}
	exists, stat, err := t.conn.Exists(path)
	switch {
	case err != nil:
	case !exists:
		return zk.ErrNoNode
	case stat.Mzxid != stamp:
		err = zk.ErrBadVersion
	default:
		_, err = t.conn.Multi(append(requests, request(stat.Version))...)
	}
	if err != nil {
		_ = t.conn.Delete(pin, anyVersion) // or else it goes with the session
	}
	return err
}
