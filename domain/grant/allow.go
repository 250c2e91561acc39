package grant

import (
	"errors"
	"fmt"
	"slices"

	"bobbin/domain"
	"bobbin/domain/internal/name"
)

// Allow returns why the warden must not carry out a call. It refuses any that it does not know.
func (g *Grant) Allow(call domain.Call) error {
	switch c := call.(type) {
	case domain.Claim:
		return g.claim(c.Tenant)
	case domain.Scrub:
		return scrub(c.UID)
	case domain.CheckDisk:
		return g.disk(c.Disk)
	case domain.Weigh:
		return g.disk(c.Disk)
	case domain.Fetch:
		return errors.Join(g.fetch(c.Entry), checkPooled(c.Entry, c.Tenant()), g.pull(&c))
	case domain.DropOriginal:
		return g.removal(c.Entry)
	case domain.RemoveResource:
		return g.removal(c.Entry)
	case domain.Launch:
		return errors.Join(g.work(c.Tenant), among(c.LocalDirs, g.LocalDirs), among(c.LogDirs, g.LogDirs), g.links(c.Tenant, c.Links), g.parts(c.Image))
	case domain.LinkResources:
		return errors.Join(g.work(c.Tenant), g.links(c.Tenant, c.Links))
	case domain.ResetContainer:
		return errors.Join(g.Cleanup(c.Tenant), linkNames(c.Links))
	case domain.RemoveContainer:
		return g.Cleanup(c.Tenant)
	case domain.ThinApp:
		return g.Cleanup(c.Tenant)
	case domain.RemoveApp:
		return g.Cleanup(c.Tenant)
	case domain.HandOverApp:
		return g.Cleanup(c.Tenant)
	case domain.CheckHost, domain.WatchTags, domain.Await, domain.Measure, domain.SendSignal, domain.Resize,
		domain.RemoveKeptApp, domain.HandOverLogs, domain.RemoveLogs:
		return nil // all their paths are derived from ids
	default:
		return fmt.Errorf("a host does not do %q", call.Op())
	}
}

// claim allows a new lease. One that was claimed under an earlier grant stays good until it is scrubbed.
func (g *Grant) claim(tenant domain.Tenant) error {
	if !g.InPool(tenant.UID) {
		return fmt.Errorf("uid %d is not in this node's pool", tenant.UID)
	}
	return name.CheckUser(tenant.User)
}

func scrub(uid domain.UID) error {
	if uid == 0 {
		return errors.New("the node's own account is never scrubbed")
	}
	return nil
}

func (g *Grant) disk(disk string) error {
	return among([]string{disk}, slices.Concat(g.LocalDirs, g.LogDirs))
}

func (g *Grant) fetch(entry domain.CacheEntry) error {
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

// checkPooled keeps a pooled entry for its own submitter's leases.
func checkPooled(entry domain.CacheEntry, tenant domain.Tenant) error {
	if entry.Pooled && (entry.Visibility != domain.Private || entry.Tenant != domain.Tenant{User: tenant.User} || tenant.UID == 0) {
		return fmt.Errorf("%s is pooled, and so only for a lease of its submitter's", entry.ID.Subject())
	}
	return nil
}

// removal takes an entry of any disk, since its own may have left the grant. Only the grant's are searched.
func (g *Grant) removal(entry domain.CacheEntry) error {
	if entry.Visibility == domain.Public && !entry.Pooled {
		return nil
	}
	return g.Cleanup(entry.Tenant)
}

func (g *Grant) links(tenant domain.Tenant, links []domain.Link) error {
	var errs []error
	for _, link := range links {
		errs = append(errs, name.CheckLink(link.Name), g.fetch(link.Target), checkPooled(link.Target, tenant))
		if target := link.Target; target.Visibility != domain.Public && !target.Pooled && target.Tenant != tenant {
			errs = append(errs, fmt.Errorf("%s belongs to another tenant", target.ID.Subject()))
		}
	}
	return errors.Join(errs...)
}

func linkNames(links []string) error {
	var errs []error
	for _, link := range links {
		errs = append(errs, name.CheckLink(link))
	}
	return errors.Join(errs...)
}

// Cleanup allows removing what a tenant left.
func (g *Grant) Cleanup(tenant domain.Tenant) error { return name.CheckUser(tenant.User) }

// work enforces bans here and not at the claim, whose failure would be held against the uid and not the submitter.
func (g *Grant) work(tenant domain.Tenant) error {
	if slices.Contains(g.Accounts.Banned, tenant.User) {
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
