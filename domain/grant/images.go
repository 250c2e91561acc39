package grant

import (
	"errors"
	"fmt"
	"slices"

	"bobbin/domain"
	"bobbin/domain/images"
	"bobbin/domain/isolation"
)

// pull keeps a manifest its tenant's own, and a part out of every tenant's reach.
func (g *Grant) pull(fetch *domain.Fetch) error {
	kind, entry := fetch.Source.Type, &fetch.Entry
	switch pull := fetch.Pull; {
	case pull == nil && kind != domain.Manifest && !kind.IsPart():
		return nil
	case pull == nil || !g.Images.AllowsAny():
		return errors.New("this node pulls no such image")
	case pull.Image.Reference().Origin == images.File && !g.Images.Personal:
		return errors.New("this node takes no image from a file")
	case kind == domain.Manifest && entry.Visibility == domain.Application && entry.Tenant == pull.Tenant,
		kind.IsPart() && entry.Visibility == domain.Public && !entry.Staged() && !fetch.Upload:
		return g.work(pull.Tenant)
	default:
		return fmt.Errorf("%s is no place for a download of an image", entry.ID.Subject())
	}
}

func (g *Grant) parts(entries []domain.CacheEntry) error {
	if len(entries) > 1+images.MostLayers {
		return fmt.Errorf("an image has at most %d layers", images.MostLayers)
	}
	var errs []error
	for _, entry := range entries {
		if errs = append(errs, g.fetch(entry)); entry.Visibility != domain.Public {
			errs = append(errs, fmt.Errorf("%s is no part of an image", entry.ID.Subject()))
		}
	}
	return errors.Join(errs...)
}

// Mount returns why a runtime's container must not be shown a path of the host. Resolved is that path without its links,
// or empty if it leads nowhere. The error says neither, since the tenant may have no right to look there.
func (g *Grant) Mount(runtime string, mount images.Mount, resolved string) error {
	allowed := g.Images.Of(runtime)
	switch {
	case resolved != "" && isolation.Within(resolved, allowed.Writable...):
		return nil
	case mount.Writable:
		return fmt.Errorf("the mount of %.300q for writing is refused: it leads to nothing within %s.allowed.rw-mounts in container-executor.cfg", mount.Source, runtime)
	case resolved != "" && isolation.Within(resolved, allowed.ReadOnly...):
		return nil
	default:
		return fmt.Errorf("the mount of %.300q is refused: it leads to nothing within %s.allowed.ro-mounts or %[2]s.allowed.rw-mounts in container-executor.cfg", mount.Source, runtime)
	}
}

// WritableInImages returns all that some image may be given to write.
func (g *Grant) WritableInImages() (paths []string) {
	for _, runtime := range []*images.Runtime{g.Images.Docker, g.Images.Runc} {
		if runtime != nil {
			paths = append(paths, runtime.Writable...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
