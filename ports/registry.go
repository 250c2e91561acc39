package ports

import (
	"context"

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
	// Write fails unless the node has that version, or it is [AnyVersion].
	Write(ctx context.Context, path registry.Path, data []byte, version int32) error
	SetACL(ctx context.Context, path registry.Path, acl registry.ACL) error
	// Delete returns an error or nil for each node. None goes that has children, or another version.
	Delete(ctx context.Context, nodes []TreeNode) []error
}

// AnyVersion matches every version of a node.
const AnyVersion = -1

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
	// Version counts the writes to it. Stamp is that of the last, and differs from any of a node that had its path before.
	Version int32
	Stamp   int64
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
