// Package registrar applies the registry's rules to a tree: it is the client, and the keeper.
// Like the driver it has no goroutine or clock, so the simulator runs it unchanged.
package registrar

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"bobbin/domain/registry"
	"bobbin/ports"
)

// Client is safe for concurrent use if its tree is. Its errors name the path, and wrap the tree's.
type Client struct {
	tree  ports.Tree
	rules registry.Rules
}

// New returns a client that acts as whoever the tree knows it as.
func New(tree ports.Tree, rules registry.Rules) *Client { return &Client{tree: tree, rules: rules} }

func at(path registry.Path, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}

func check(path registry.Path) error {
	parsed, err := registry.ParsePath(string(path))
	if err == nil && parsed != path {
		return fmt.Errorf("the path %q ends in /", path)
	}
	return err
}

func (c *Client) read(ctx context.Context, path registry.Path, detail ports.Detail) (ports.TreeNode, error) {
	if err := check(path); err != nil {
		return ports.TreeNode{}, err
	}
	nodes, err := c.tree.Read(ctx, []registry.Path{path}, detail)
	if err != nil {
		return ports.TreeNode{}, err
	}
	return nodes[0], at(path, nodes[0].Err)
}

// List returns the names of a node's children, sorted.
func (c *Client) List(ctx context.Context, path registry.Path) ([]string, error) {
	node, err := c.read(ctx, path, 0)
	return node.Children, err
}

// Resolve returns a node's record.
func (c *Client) Resolve(ctx context.Context, path registry.Path) (registry.Record, error) {
	node, err := c.read(ctx, path, ports.WithData)
	if err != nil {
		return registry.Record{}, err
	}
	record, err := registry.ParseRecord(node.Data)
	return record, at(path, err)
}

// Bind stores a record beneath a parent that exists. With overwrite it replaces any that is there, whose ACL stays.
func (c *Client) Bind(ctx context.Context, path registry.Path, record registry.Record, overwrite bool) error {
	data, err := record.Encode()
	if err = errors.Join(check(path), err); err != nil {
		return err
	}
	if overwrite { // first, since the right to write a node is not the right to make it
		if err := c.tree.Write(ctx, path, data); !errors.Is(err, fs.ErrNotExist) {
			return at(path, err)
		}
	}
	if err = c.create(ctx, path, data); overwrite && errors.Is(err, fs.ErrExist) {
		return at(path, c.tree.Write(ctx, path, data))
	}
	return err
}

// MakeNode makes a node that holds no record, unless it exists.
func (c *Client) MakeNode(ctx context.Context, path registry.Path, withParents bool) error {
	if _, err := c.read(ctx, path, 0); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if withParents && path != registry.Root {
		if err := c.MakeNode(ctx, path.Parent(), true); err != nil {
			return err
		}
	}
	if err := c.create(ctx, path, nil); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func (c *Client) create(ctx context.Context, path registry.Path, data []byte) error {
	acl := c.rules.SystemACL()
	if home, inHome := path.Home(); inHome && path != home && c.rules.Secure {
		above, err := c.tree.Read(ctx, []registry.Path{home, path.Parent()}, ports.WithACL)
		if err != nil {
			return err
		}
		for _, node := range above {
			if node.Err != nil {
				return at(node.Path, node.Err)
			}
		}
		creator, err := c.caller(ctx)
		if err != nil {
			return err
		}
		acl = c.rules.ServiceACL(above[0].ACL, above[1].ACL, creator)
	}
	err := c.tree.Create(ctx, path, data, acl)
	if errors.Is(err, fs.ErrNotExist) {
		path = path.Parent()
	}
	return at(path, err)
}

// Remove deletes a node, if it exists. Only with recursive may it have children.
func (c *Client) Remove(ctx context.Context, path registry.Path, recursive bool) error {
	top, err := c.read(ctx, path, 0)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case len(top.Children) > 0 && !recursive:
		return fmt.Errorf("%s has children", path)
	}
	if err := c.checkRemovable(ctx, path); err != nil {
		return err
	}
	var nodes []ports.TreeNode
	if err := c.walk(ctx, path, 0, func(node *ports.TreeNode) {
		nodes = append(nodes, ports.TreeNode{Path: node.Path})
	}); err != nil {
		return err
	}
	slices.Reverse(nodes)
	for batch := range siblingBatches(nodes) {
		for i, err := range c.tree.Delete(ctx, batch) {
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return at(batch[i].Path, err)
			}
		}
	}
	return nil
}

// checkRemovable keeps a user from emptying a home that they then cannot delete.
func (c *Client) checkRemovable(ctx context.Context, path registry.Path) error {
	if home, inHome := path.Home(); !inHome || path != home || !c.rules.Secure {
		return nil
	}
	caller, err := c.caller(ctx)
	if err == nil && !slices.Contains(c.rules.System, caller) {
		return at(path, fmt.Errorf("only a system account may remove a home: %w", fs.ErrPermission))
	}
	return err
}

// caller returns the client's account as ACLs spell it.
func (c *Client) caller(ctx context.Context) (registry.Account, error) {
	account, err := c.tree.Account(ctx)
	if account.Scheme == registry.SchemeSASL {
		account = c.rules.AccountOf(account.ID)
	}
	return account, err
}

// Grant lets whoever has an id and a password write a service's node, and what is made beneath it from then on.
func (c *Client) Grant(ctx context.Context, path registry.Path, id, password string) error {
	digest, err := registry.Digest(id, password)
	if err != nil {
		return err
	}
	node, err := c.read(ctx, path, ports.WithACL)
	if err != nil {
		return err
	}
	acl, err := c.rules.Granting(path, node.ACL, digest)
	if err != nil {
		return err
	}
	return at(path, c.tree.SetACL(ctx, path, acl))
}
