package world

import (
	"cmp"
	"slices"
	"strings"

	"bobbin/domain"
	"bobbin/domain/images"
	"bobbin/sim/internal/host"
	"bobbin/sim/internal/script"
)

const imageHost, otherImageHost, imageTag = "registry.test", "elsewhere.test", ":1"

// environment returns nil for a container on the bare host.
func (w *World) environment(docker bool, image string) map[string]string {
	switch {
	case image != "":
		registry := imageHost
		if w.files[image].Elsewhere {
			registry = otherImageHost
		}
		return map[string]string{images.TypeVariable: images.Docker, images.ImageVariable: registry + "/" + image + imageTag}
	case docker:
		return map[string]string{images.TypeVariable: images.Docker}
	default:
		return nil
	}
}

func (n *node) imageRules() images.Rules {
	if !n.world.scenario.HasImages {
		return images.Rules{}
	}
	docker := &images.Runtime{Network: images.HostNetwork, Networks: []string{images.HostNetwork}}
	return images.Rules{Docker: docker, Trusted: []string{imageHost, otherImageHost}, Update: n.settings.UpdateImages}
}

// fileName returns what the scenario calls a source.
func fileName(source *domain.Source) string { return strings.TrimSuffix(source.Name(), imageTag) }

// Image implements [host.Outside].
func (n *node) Image(manifest domain.Source, user string) (*domain.Image, bool) {
	file := n.world.files[fileName(&manifest)]
	if file.Missing || len(file.Layers) == 0 || len(file.Readers) > 0 && !slices.Contains(file.Readers, user) ||
		slices.Contains(n.world.revoked, script.Revoke{Image: file.Name, User: user}) {
		return nil, false
	}
	image := &domain.Image{}
	for _, layer := range file.Layers {
		image.Parts = append(image.Parts, domain.Source{Scheme: manifest.Scheme, Authority: manifest.Authority, Path: "/" + layer, Type: domain.Layer})
	}
	return image, true
}

func layersOf(g *host.Group) string {
	var names []string
	for _, part := range g.Image {
		names = append(names, part.Name)
	}
	return cmp.Or(strings.Join(names, ","), none)
}
