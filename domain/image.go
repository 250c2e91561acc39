package domain

import (
	"errors"
	"path"

	"bobbin/domain/images"
)

// The types of an image's downloads, which no application can ask for by itself.
const (
	// Manifest is what an image's origin answers when one application asks for it. Nothing of it is on a disk.
	Manifest ResourceType = "MANIFEST"
	// ImageConfig and Layer are its parts. They lie in the public cache, closed to all but the node.
	ImageConfig ResourceType = "CONFIG"
	Layer       ResourceType = "LAYER"
)

// IsPart reports whether a download is a part of an image.
func (t ResourceType) IsPart() bool { return t == Layer || t == ImageConfig }

// ImageRequest is the image that a launch's environment asks for.
type ImageRequest struct {
	Manifest Source `json:",omitzero"`
	// ClientConfig, unless zero, is a config.json with credentials for its registry.
	ClientConfig Source `json:",omitzero"`
	// Refusal, unless empty, says why the launch cannot have the runtime that it asks for.
	Refusal string `json:",omitempty"`
}

// ImageFor returns nil for a launch on the bare host.
func ImageFor(rules *images.Rules, env map[string]string) *ImageRequest {
	request, err := rules.Read(env)
	if err != nil {
		return &ImageRequest{Refusal: err.Error()}
	} else if request == nil {
		return nil
	}
	at := request.Image
	image := &ImageRequest{Manifest: Source{Scheme: string(at.Origin), Authority: at.Host, Path: at.Path, Type: Manifest}}
	if file := request.ClientConfig; file != nil {
		image.ClientConfig = Source{
			Scheme: file.Scheme, Authority: Authority(file.Scheme, file.User.String(), file.Host), Path: path.Clean(file.Path), Modified: AnyTime, Type: File,
		}
	}
	return image
}

// Reference returns where the image is kept.
func (r *ImageRequest) Reference() images.Reference {
	return images.Reference{Origin: images.Origin(r.Manifest.Scheme), Host: r.Manifest.Authority, Path: r.Manifest.Path}
}

func (r *ImageRequest) check() error {
	if r == nil || r.Refusal == "" {
		return nil
	}
	return errors.New(r.Refusal)
}

// Image is what a [Manifest] lists. Its origin has let the asker read each part.
type Image struct {
	// Parts has the config, and then the layers from the lowest up. Equal ones share one download, whatever image lists them.
	Parts []Source
}

// Pull says for which image, and with whose rights, a [Fetch] is made.
type Pull struct {
	Image  ImageRequest
	Tenant Tenant
}
