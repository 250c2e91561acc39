// Package oci reads images: their manifests and configs, and the places where they are kept.
package oci

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	spec "github.com/opencontainers/image-spec/specs-go/v1"

	"bobbin/domain/images"
)

// deepestIndex bounds the indexes on the way to a manifest.
const deepestIndex = 4

// document is a manifest or an index, in OCI's form or in Docker's.
type document struct {
	SchemaVersion int
	Manifests     []spec.Descriptor
	Config        spec.Descriptor
	Layers        []spec.Descriptor
}

// opener opens a document by its digest or, at the top, by whatever else its origin goes by.
type opener func(name string) (io.ReadCloser, error)

// readParts follows indexes to the manifest for this host, and returns the digests of its config and its layers.
func readParts(open opener, name string) ([]string, error) {
	for range deepestIndex + 1 {
		var d document
		if err := readDocument(open, name, &d); err != nil {
			return nil, err
		}
		if len(d.Manifests) == 0 {
			return d.parts()
		}
		chosen, err := forThisHost(d.Manifests)
		if err != nil {
			return nil, err
		}
		name = chosen
	}
	return nil, fmt.Errorf("its indexes are nested more than %d deep", deepestIndex)
}

func readDocument(open opener, name string, into any) error {
	body, err := open(name)
	if err != nil {
		return err
	}
	defer body.Close()
	if images.IsDigest(name) {
		return decode(Verified(body, name), into)
	}
	return decode(body, into)
}

func readAll(body io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(body, images.MostConfigBytes+1))
	if len(content) > images.MostConfigBytes {
		return nil, fmt.Errorf("it has more than %d bytes", images.MostConfigBytes)
	}
	return content, err
}

func decode(body io.Reader, into any) error {
	content, err := readAll(body)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, into); err != nil {
		return fmt.Errorf("it is not the JSON of an image: %.200s", err.Error())
	}
	return nil
}

func runsHere(os, architecture string) bool {
	return (os == "" || os == "linux") && (architecture == "" || architecture == runtime.GOARCH)
}

func forThisHost(manifests []spec.Descriptor) (digest string, _ error) {
	at := slices.IndexFunc(manifests, func(m spec.Descriptor) bool {
		return m.Platform == nil || runsHere(m.Platform.OS, m.Platform.Architecture)
	})
	if at < 0 {
		return "", fmt.Errorf("it has no image for linux/%s", runtime.GOARCH)
	}
	digest = string(manifests[at].Digest)
	return digest, checkDigests(digest)
}

func (d *document) parts() ([]string, error) {
	if d.SchemaVersion != 2 {
		return nil, fmt.Errorf("its manifest has the schema %d, and only 2 is supported", d.SchemaVersion)
	}
	parts := []string{string(d.Config.Digest)}
	for _, layer := range d.Layers {
		if kind := layer.MediaType; !strings.Contains(kind, ".tar") || strings.Contains(kind, "encrypted") {
			return nil, fmt.Errorf("it has a layer of the type %.100q, which is no plain or compressed tar", kind)
		}
		parts = append(parts, string(layer.Digest))
	}
	return parts, checkParts(parts)
}

func checkParts(parts []string) error {
	if layers := len(parts) - 1; layers < 1 || layers > images.MostLayers {
		return fmt.Errorf("it has %d layers, and an image needs 1 to %d", layers, images.MostLayers)
	}
	return checkDigests(parts...)
}

func checkDigests(digests ...string) error {
	for _, digest := range digests {
		if !images.IsDigest(digest) {
			return fmt.Errorf("it lists %.100q, which is no SHA-256 digest", digest)
		}
	}
	return nil
}

// configFile is an image's config, as it is kept.
type configFile struct {
	OS, Architecture string
	Config           images.Config
	RootFS           struct {
		DiffIDs []string `json:"diff_ids"`
	}
}

// ReadConfig returns what counts of a config, as JSON.
func ReadConfig(body io.Reader) ([]byte, error) {
	var file configFile
	if err := decode(body, &file); err != nil {
		return nil, err
	}
	c := &file.Config
	switch {
	case !runsHere(file.OS, file.Architecture):
		return nil, fmt.Errorf("the image is for %.40s/%.40s, and this node is linux/%s", file.OS, file.Architecture, runtime.GOARCH)
	case strings.Contains(strings.Join(slices.Concat(c.Env, c.Entrypoint, c.Cmd), "")+c.WorkingDir, "\x00"):
		return nil, errors.New("the image's command, directory or environment has a zero byte")
	}
	return json.Marshal(c)
}
