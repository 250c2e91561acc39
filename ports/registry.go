package ports

import (
	"context"
	"errors"

	"bobbin/domain"
	"bobbin/domain/registry"
)

// Tree holds the registry's nodes. Its errors wrap [io/fs.ErrNotExist], [io/fs.ErrExist] and [io/fs.ErrPermission] where those apply.
type Tree interface {
	// Account returns who the caller is to the tree. It is zero for an anonymous one.
	Account(ctx context.Context) (registry.Account, error)
	// Read returns one node for each path. It fails as a whole only if the tree cannot be reached.
	Read(ctx context.Context, paths []registry.Path, detail Detail) ([]TreeNode, error)
	// Create needs the parent.
	Create(ctx context.Context, path registry.Path, data []byte, acl registry.ACL) error
	Write(ctx context.Context, path registry.Path, data []byte) error
	SetACL(ctx context.Context, path registry.Path, acl registry.ACL) error
	// Delete returns an error or nil for each node. None goes that has children or, unless its stamp is zero, another stamp.
	Delete(ctx context.Context, nodes []TreeNode) []error
	// Blank takes away a node's data, unless it has another stamp.
	Blank(ctx context.Context, node TreeNode) error
}

// ErrChanged reports a node that has been written, or replaced, since it was read.
var ErrChanged = errors.New("it has changed meanwhile")

// Detail is what a read brings beside the names of a node's children.
type Detail uint8

// The details.
const (
	WithData Detail = 1 << iota
	WithACL
)

// TreeNode is a node at one moment.
type TreeNode struct {
	Path registry.Path
	// Err says why there is nothing else.
	Err error
	// Children are sorted.
	Children []string
	Data     []byte
	ACL      registry.ACL
	// Stamp is never zero, and changes with each write. A node that takes another's path has another stamp.
	Stamp int64
}

// Election picks one of the nodes that take part. For a moment two may each think that they are the one.
type Election interface {
	// Campaign takes the office if it is vacant, and reports whether the caller holds it.
	Campaign(ctx context.Context) (bool, error)
}

// Roster is what a ResourceManager tells any client.
type Roster interface {
	// LiveApps lists the applications that have not ended.
	LiveApps(ctx context.Context) ([]registry.AppState, error)
	// App fails with [io/fs.ErrNotExist] for one that it does not know, or no longer does.
	App(ctx context.Context, id domain.AppID) (registry.AppState, error)
	Containers(ctx context.Context, attempt domain.AttemptID) (registry.Roll, error)
}
