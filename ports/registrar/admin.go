package registrar

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"bobbin/domain/registry"
	"bobbin/ports"
)

// Finding is something about a node that an operator should know.
type Finding struct {
	Path    registry.Path `json:"path"`
	Problem string        `json:"problem"`
}

// Init makes the roots. In secure mode it also gives those that exist the rules' ACL.
func (c *Client) Init(ctx context.Context) error {
	for _, root := range registry.Roots() {
		if err := c.establish(ctx, root, c.rules.SystemACL(), func(registry.ACL) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

// MakeHome makes the homes of a user or principal, as Init does the roots, and returns them. It refuses another principal's.
func (c *Client) MakeHome(ctx context.Context, user string) ([]registry.Path, error) {
	homes, err := registry.Homes(user)
	for _, home := range homes {
		if err == nil {
			err = c.rules.CheckClaim(home, nil, user)
		}
		if err == nil {
			err = c.establish(ctx, home, c.rules.HomeACL(user), func(acl registry.ACL) error { return c.rules.CheckClaim(home, acl, user) })
		}
	}
	return homes, err
}

// establish makes a node, or corrects its ACL if mayTake allows. An insecure client never opens what a secure one has made.
func (c *Client) establish(ctx context.Context, path registry.Path, acl registry.ACL, mayTake func(registry.ACL) error) error {
	node, err := c.read(ctx, path, ports.WithACL)
	if errors.Is(err, fs.ErrNotExist) {
		if err = c.tree.Create(ctx, path, nil, acl); errors.Is(err, fs.ErrNotExist) {
			return at(path.Parent(), err)
		} else if !errors.Is(err, fs.ErrExist) {
			return at(path, err)
		}
		node, err = c.read(ctx, path, ports.WithACL)
	}
	same := len(node.ACL) == len(acl) && !slices.ContainsFunc(acl, func(entry registry.Entry) bool { return !slices.Contains(node.ACL, entry) })
	if err != nil || same || !c.rules.Secure {
		return err
	}
	if err := mayTake(node.ACL); err != nil {
		return err
	}
	return at(path, c.tree.SetACL(ctx, path, acl))
}

// Audit lists each way in which a node's ACL is looser than the rules, or would block a purge.
func (c *Client) Audit(ctx context.Context) ([]Finding, error) {
	if _, err := c.read(ctx, registry.Root, 0); errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var findings []Finding
	homes := map[registry.Path]registry.ACL{}
	err := c.walk(ctx, registry.Root, ports.WithACL, func(node *ports.TreeNode) {
		home, _ := node.Path.Home()
		if node.Path == home {
			homes[home] = node.ACL
		}
		if node.Err != nil {
			findings = append(findings, Finding{Path: node.Path, Problem: "it cannot be read, which would block a purge: " + node.Err.Error()})
			return
		}
		for _, fault := range c.rules.Audit(node.Path, node.ACL, homes[home]) {
			findings = append(findings, Finding{Path: node.Path, Problem: fault})
		}
	})
	return findings, err
}
