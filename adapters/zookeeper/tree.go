package zookeeper

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/go-zookeeper/zk"

	"bobbin/domain/registry"
	"bobbin/ports"
)

const anyVersion = -1

// maxPathBytes keeps requests within the library's buffer, past which it panics. Anyone can make a longer path by another client.
const maxPathBytes = 4096

var errLongPath = fmt.Errorf("its path is longer than %d bytes", maxPathBytes)

// Account implements [ports.Tree].
func (t *Tree) Account(ctx context.Context) (registry.Account, error) {
	switch {
	case t.login != nil:
		principal, err := t.login.Principal(ctx)
		return registry.Account{Scheme: registry.SchemeSASL, ID: principal}, err
	case t.options.DigestID != "":
		return registry.Digest(t.options.DigestID, t.options.DigestPassword)
	default:
		return registry.Account{}, nil
	}
}

// sideBySide has a batch's requests share round trips, and its writes ZooKeeper's syncs.
func sideBySide(count int, call func(i int)) {
	var calls sync.WaitGroup
	for i := range count {
		calls.Go(func() { call(i) })
	}
	calls.Wait()
}

// Read implements [ports.Tree].
func (t *Tree) Read(ctx context.Context, paths []registry.Path, detail ports.Detail) ([]ports.TreeNode, error) {
	nodes := make([]ports.TreeNode, len(paths))
	sideBySide(len(paths), func(i int) {
		if len(paths[i]) > maxPathBytes {
			nodes[i] = ports.TreeNode{Path: paths[i], Err: errLongPath}
			return
		}
		var read ports.TreeNode // which a call that is given up may still write
		if err := t.call(ctx, func(bool) (err error) {
			read, err = t.read(paths[i], detail)
			return err
		}); err != nil {
			nodes[i] = ports.TreeNode{Path: paths[i], Err: err}
		} else {
			nodes[i] = read
		}
	})
	for _, node := range nodes {
		if errors.As(node.Err, new(unreachableError)) {
			return nil, node.Err
		}
	}
	return nodes, nil
}

// read takes the stamp from its first answer, so that it is never newer than the data.
func (t *Tree) read(path registry.Path, detail ports.Detail) (node ports.TreeNode, err error) {
	var stat *zk.Stat
	if detail&ports.WithData == 0 {
		node.Children, stat, err = t.conn.Children(t.full(path))
	} else if node.Data, stat, err = t.conn.Get(t.full(path)); err == nil && stat.NumChildren > 0 {
		node.Children, _, err = t.conn.Children(t.full(path))
	}
	var acl []zk.ACL
	if err == nil && detail&ports.WithACL != 0 {
		acl, _, err = t.conn.GetACL(t.full(path))
	}
	if err != nil {
		return node, err
	}
	for _, entry := range acl {
		node.ACL = append(node.ACL, registry.Entry{Account: registry.Account{Scheme: entry.Scheme, ID: entry.ID}, Rights: registry.Rights(entry.Perms)})
	}
	slices.Sort(node.Children)
	node.Path, node.Stamp = path, stat.Mzxid
	return node, nil
}

func encodeACL(acl registry.ACL) (encoded []zk.ACL) {
	for _, entry := range acl {
		encoded = append(encoded, zk.ACL{Scheme: entry.Account.Scheme, ID: entry.Account.ID, Perms: int32(entry.Rights)})
	}
	return encoded
}

// Create implements [ports.Tree]. For the root it makes what lies above too.
func (t *Tree) Create(ctx context.Context, path registry.Path, data []byte, acl registry.ACL) error {
	return t.create(ctx, registry.Path(t.full(path)), data, encodeACL(acl), path == registry.Root)
}

func (t *Tree) create(ctx context.Context, full registry.Path, data []byte, acl []zk.ACL, withParents bool) error {
	err := t.call(ctx, func(again bool) error {
		_, err := t.conn.Create(string(full), append([]byte{}, data...), zk.FlagPersistent, acl) // Java's client fails on null data
		if again && errors.Is(err, zk.ErrNodeExists) {
			if found, _, _ := t.conn.Get(string(full)); len(data) > 0 && bytes.Equal(found, data) {
				return nil
			}
		}
		return err
	})
	if withParents && errors.Is(err, fs.ErrNotExist) {
		if err = t.create(ctx, full.Parent(), nil, acl, true); err == nil || errors.Is(err, fs.ErrExist) {
			return t.create(ctx, full, data, acl, false)
		}
	}
	return err
}

// Write implements [ports.Tree].
func (t *Tree) Write(ctx context.Context, path registry.Path, data []byte) error {
	return t.call(ctx, func(bool) error {
		_, err := t.conn.Set(t.full(path), append([]byte{}, data...), anyVersion)
		return err
	})
}

// SetACL implements [ports.Tree].
func (t *Tree) SetACL(ctx context.Context, path registry.Path, acl registry.ACL) error {
	return t.call(ctx, func(bool) error {
		_, err := t.conn.SetACL(t.full(path), encodeACL(acl), anyVersion)
		return err
	})
}
