// Package grant says what the warden, which is root, may do for the node, which
// faces the network. The warden takes its grant from root's configuration and
// checks every request against it, as if the node had been taken over.
package grant

import (
	"slices"

	"bobbin/domain"
	"bobbin/domain/images"
	"bobbin/domain/pool"
)

// Grant is the uids and disks that a node may use.
type Grant struct {
	// Pool is sorted. If it is empty, containers run as one shared account, a local user or their submitters.
	Pool []domain.UID
	// LocalUser, unless nil, names the account of them all, and AsSubmitter gives each its submitter's.
	LocalUser   *string
	AsSubmitter bool
	// Privileged means that the warden is root. Without that there is only the node's account.
	Privileged bool
	Accounts   pool.Rule

	LocalDirs, LogDirs []string
	// PublicUploads lets the node have PUBLIC entries opened for the shared cache, and TenantUploads all others.
	PublicUploads, TenantUploads bool
	// SecretFiles are those that the node may have read.
	SecretFiles []string
	// JavaServices are those whose metadata the node may pass on.
	JavaServices []string
	// Images has its lists of what may be mounted free of links.
	Images images.Rules
}

// InPool reports whether the pool has the uid.
func (g *Grant) InPool(uid domain.UID) bool {
	_, found := slices.BinarySearch(g.Pool, uid)
	return found && uid != 0
}
