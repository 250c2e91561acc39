package grant_test

import (
	"testing"

	"bobbin/domain"
	"bobbin/domain/images"
)

func TestRootPullsOnlyWhatTheSiteAllowsAndOnlyIntoItsPlace(t *testing.T) {
	const misplaced = "no place for a download of an image"
	for name, c := range map[string]struct {
		change  func(*domain.Fetch, *images.Rules)
		refusal string
	}{
		"a layer":              {func(*domain.Fetch, *images.Rules) {}, ""},
		"with no runtime":      {func(_ *domain.Fetch, r *images.Rules) { r.Docker = nil }, "pulls no such image"},
		"as a plain download":  {func(f *domain.Fetch, _ *images.Rules) { f.Pull = nil }, "pulls no such image"},
		"from a file":          {func(f *domain.Fetch, _ *images.Rules) { f.Pull.Image.Manifest.Scheme = string(images.File) }, "no image from a file"},
		"for the shared cache": {func(f *domain.Fetch, _ *images.Rules) { f.Upload = true }, misplaced},
		"a manifest for all":   {func(f *domain.Fetch, _ *images.Rules) { f.Source.Type = domain.Manifest }, misplaced},
		"into a tenant's tree": {func(f *domain.Fetch, _ *images.Rules) { f.Entry.Visibility, f.Entry.Tenant = domain.Application, alice }, misplaced},
	} {
		g := pooled
		g.Images.Docker = &images.Runtime{}
		fetch := domain.Fetch{
			Entry:  domain.CacheEntry{ID: 1, Disk: "/a", Name: "layer", Visibility: domain.Public},
			Source: domain.Source{Type: domain.Layer}, Pull: &domain.Pull{Tenant: alice},
		}
		c.change(&fetch, &g.Images)
		check(t, name, g.Allow(fetch), c.refusal)
	}
}
