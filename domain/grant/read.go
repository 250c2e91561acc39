package grant

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bobbin/domain"
	"bobbin/domain/internal/name"
)

// These are for what a node asks beside the core's calls.

// Log allows opening or removing one of a tenant's log files.
func (g *Grant) Log(tenant domain.Tenant, app domain.AppID, container domain.ContainerID, disk, file string) error {
	err := errors.Join(name.CheckUser(tenant.User), among([]string{disk}, g.LogDirs), beneath(file))
	if err == nil && container.App() != app {
		return fmt.Errorf("%s is no container of %s", container, app)
	}
	return err
}

// AppFile allows opening or removing something beneath an application's directory. An empty disk stands for all.
func (g *Grant) AppFile(tenant domain.Tenant, disk, file string) error {
	if disk != "" {
		if err := among([]string{disk}, g.LocalDirs); err != nil {
			return err
		}
	}
	return errors.Join(name.CheckUser(tenant.User), beneath(file))
}

// beneath allows a path that cannot lead out of its directory.
func beneath(path string) (err error) {
	for part := range strings.SplitSeq(path, "/") {
		err = cmp.Or(err, name.CheckFile(part))
	}
	return err
}

// Upload allows opening an entry's file for the node, which may be a tenant's secret.
func (g *Grant) Upload(entry domain.CacheEntry) error {
	if public := entry.Visibility == domain.Public; public && !g.PublicUploads || !public && !g.TenantUploads {
		return fmt.Errorf("this node does not upload %s resources", entry.Visibility)
	}
	return g.fetch(entry)
}

// Secret allows reading a file, by the very path that the configuration has.
func (g *Grant) Secret(path string) error {
	if !slices.Contains(g.SecretFiles, path) {
		return fmt.Errorf("the configuration names no secret file %q", path)
	}
	return nil
}

// mostMetadata keeps a service's variable within what Linux lets a process start with.
const mostMetadata = 64 << 10

// Metadata allows what Java services say of themselves into containers' environments.
func (g *Grant) Metadata(byService map[string][]byte) error {
	for service, metadata := range byService {
		if !slices.Contains(g.JavaServices, service) || len(metadata) > mostMetadata {
			return fmt.Errorf("%.100q is no Java service of this node, or has more than %d KiB of metadata", service, mostMetadata>>10)
		}
	}
	return nil
}
