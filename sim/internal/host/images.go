package host

import (
	"errors"
	"slices"

	"bobbin/domain"
)

// Images is a host's dealings with the registry of images.
type Images struct {
	Unreachable bool
	// Accepted has the last image that the registry has listed for each submitter and name.
	Accepted map[Acceptance]*domain.Image
}

// Acceptance is a submitter and the name of an image.
type Acceptance struct{ User, Image string }

func (h *Host) pull(fetch *domain.Fetch) (*domain.Image, error) {
	if h.Images.Unreachable {
		return nil, domain.Unreachable.Mark(errors.New("connection refused"))
	}
	manifest, user := fetch.Pull.Image.Manifest, fetch.Pull.Tenant.User
	image, allowed := h.outside.Image(manifest, user)
	if !allowed {
		return nil, errors.New("the registry has refused the credentials")
	}
	if h.Images.Accepted == nil {
		h.Images.Accepted = map[Acceptance]*domain.Image{}
	}
	if fetch.Source.Type == domain.Manifest {
		h.Images.Accepted[Acceptance{User: user, Image: manifest.Authority + manifest.Path}] = image
	}
	return image, nil
}

// Uses reports whether a cache entry is one of the container's links, or a part of its image.
func (g *Group) Uses(id domain.ResourceID) bool {
	return slices.ContainsFunc(g.Links, func(link domain.Link) bool { return link.Target.ID == id }) ||
		slices.ContainsFunc(g.Image, func(part domain.CacheEntry) bool { return part.ID == id })
}
