// Package grant says what the warden, which is root, may do for the node, which
// faces the network. The warden takes its grant from root's configuration and
// checks every request against it, as if the node had been taken over.
package grant

import (
	"errors"
	"fmt"
	"slices"

	"bobbin/domain"
	"bobbin/domain/internal/name"
)

// Grant is the uids and disks that a node may use.
type Grant struct {
	// Pool is sorted. If it is empty, containers run as one shared account, a local user or their submitters.
	Pool               []domain.UID
	LocalDirs, LogDirs []string
	// BannedUsers may neither submit nor be run as. Nor may a uid below MinUID be run as, unless SystemUsers names it.
	BannedUsers, SystemUsers []string
	MinUID                   uint32
	// PublicUploads lets the node have PUBLIC entries opened for the shared cache, and TenantUploads all others.
	PublicUploads, TenantUploads bool
}

// InPool reports whether the pool has the uid.
func (g *Grant) InPool(uid domain.UID) bool {
	_, found := slices.BinarySearch(g.Pool, uid)
	return found && uid != 0
}

// Claim allows a new lease. One that was claimed under an earlier grant stays good until it is scrubbed.
func (g *Grant) Claim(tenant domain.Tenant) error {
	if !g.InPool(tenant.UID) {
		return fmt.Errorf("uid %d is not in this node's pool", tenant.UID)
	}
	return name.CheckUser(tenant.User)
}

// RunAs allows tenants' work under an account. Its name is empty if it is a bare uid.
func (g *Grant) RunAs(account string, uid uint32) error {
	switch {
	case uid == 0:
		return fmt.Errorf("the account %q is root, which no container may be", account)
	case account != "" && slices.Contains(g.BannedUsers, account):
		return fmt.Errorf("the account %q is in banned.users", account)
	case uid >= g.MinUID:
		return nil
	case account == "":
		return fmt.Errorf("uid %d is below min.user.id, %d", uid, g.MinUID)
	case !slices.Contains(g.SystemUsers, account):
		return fmt.Errorf("the account %q has the uid %d, below min.user.id, %d, and is not in allowed.system.users", account, uid, g.MinUID)
	default:
		return nil
	}
}

// Unleased allows an application to begin without a lease.
func (g *Grant) Unleased() error {
	if len(g.Pool) > 0 {
		return errors.New("this node runs containers only as pool users")
	}
	return nil
}

// Cleanup allows removing what a tenant left.
func (g *Grant) Cleanup(tenant domain.Tenant) error { return name.CheckUser(tenant.User) }

// Launch allows starting a container.
func (g *Grant) Launch(launch domain.Launch) error {
	errs := []error{g.work(launch.Tenant), among(launch.LocalDirs, g.LocalDirs), among(launch.LogDirs, g.LogDirs)}
	for _, link := range launch.Links {
		errs = append(errs, name.CheckLink(link.Name), g.Fetch(link.Target))
		if target := link.Target; target.Visibility != domain.Public && target.Tenant != launch.Tenant {
			errs = append(errs, fmt.Errorf("%s belongs to another tenant", target.ID.Subject()))
		}
	}
	return errors.Join(errs...)
}

// Reset allows removing links from a container's working directory.
func (g *Grant) Reset(reset domain.ResetContainer) error {
	errs := []error{g.Cleanup(reset.Tenant)}
	for _, link := range reset.Links {
		errs = append(errs, name.CheckLink(link))
	}
	return errors.Join(errs...)
}

// Fetch allows filling a cache entry.
func (g *Grant) Fetch(entry domain.CacheEntry) error {
	err := errors.Join(among([]string{entry.Disk}, g.LocalDirs), name.CheckFile(entry.Name))
	switch entry.Visibility {
	case domain.Public:
		return err
	case domain.Private, domain.Application:
		return errors.Join(err, g.work(entry.Tenant))
	default:
		return fmt.Errorf("%q is not a visibility", entry.Visibility)
	}
}

// Publish allows opening an entry's file for the node, which may be a tenant's secret.
func (g *Grant) Publish(entry domain.CacheEntry) error {
	if public := entry.Visibility == domain.Public; public && !g.PublicUploads || !public && !g.TenantUploads {
		return fmt.Errorf("this node does not upload %s resources", entry.Visibility)
	}
	return g.Fetch(entry)
}

// CheckDisk allows looking at a local or log directory.
func (g *Grant) CheckDisk(disk string) error {
	return among([]string{disk}, slices.Concat(g.LocalDirs, g.LogDirs))
}

// work enforces bans here and not at the claim, whose failure would be held against the uid and not the submitter.
func (g *Grant) work(tenant domain.Tenant) error {
	if slices.Contains(g.BannedUsers, tenant.User) {
		return fmt.Errorf("the submitter %q is in banned.users", tenant.User)
	}
	return name.CheckUser(tenant.User)
}

func among(dirs, allowed []string) error {
	if len(dirs) == 0 {
		return errors.New("no directory is named")
	}
	for i, dir := range dirs {
		if !slices.Contains(allowed, dir) || slices.Contains(dirs[:i], dir) {
			return fmt.Errorf("%q is not one of this node's directories, or is named twice", dir)
		}
	}
	return nil
}
