package imagelab

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	spec "github.com/opencontainers/image-spec/specs-go/v1"
)

// Config is an image's.
type Config = spec.ImageConfig

// Image is a manifest, and all that it lists.
type Image struct {
	Manifest []byte
	// Blobs has the config, and then the layers.
	Blobs [][]byte
}

// Hash returns a blob's SHA-256, in hexadecimal.
func Hash(blob []byte) string { return digest.FromBytes(blob).Encoded() }

func describe(kind string, blob []byte) spec.Descriptor {
	return spec.Descriptor{MediaType: kind, Digest: digest.FromBytes(blob), Size: int64(len(blob))}
}

func marshal(t testing.TB, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	return text
}

// New returns an image for this host.
func New(t testing.TB, config Config, layers ...[]byte) Image {
	t.Helper()
	whole := spec.Image{Platform: spec.Platform{OS: "linux", Architecture: runtime.GOARCH}, Config: config, RootFS: spec.RootFS{Type: "layers"}}
	manifest := spec.Manifest{Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: spec.MediaTypeImageManifest}
	for _, layer := range layers {
		plain, err := gzip.NewReader(bytes.NewReader(layer))
		must(t, err)
		id, err := digest.FromReader(plain)
		must(t, err)
		whole.RootFS.DiffIDs = append(whole.RootFS.DiffIDs, id)
		manifest.Layers = append(manifest.Layers, describe(spec.MediaTypeImageLayerGzip, layer))
	}
	encoded := marshal(t, whole)
	manifest.Config = describe(spec.MediaTypeImageConfig, encoded)
	return Image{Manifest: marshal(t, manifest), Blobs: append([][]byte{encoded}, layers...)}
}

// WriteLayout makes a directory an OCI layout with this one image, and returns it.
func (im Image) WriteLayout(t testing.TB, dir string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Join(dir, "blobs/sha256"), 0o755))
	index := spec.Index{Versioned: specs.Versioned{SchemaVersion: 2}, Manifests: []spec.Descriptor{describe(spec.MediaTypeImageManifest, im.Manifest)}}
	files := map[string][]byte{spec.ImageIndexFile: marshal(t, index), spec.ImageLayoutFile: marshal(t, spec.ImageLayout{Version: spec.ImageLayoutVersion})}
	for _, blob := range append([][]byte{im.Manifest}, im.Blobs...) {
		files["blobs/sha256/"+Hash(blob)] = blob
	}
	for name, content := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	return dir
}

// WriteStore makes a directory runC's store, with this image under a tag. It needs root, as the attributes of an overlay do.
func (im Image) WriteStore(t testing.TB, dir, tag string, options ...string) string {
	t.Helper()
	files := map[string][]byte{
		"image-tag-to-hash":              []byte("# tags\nother," + tag + ":" + Hash(im.Manifest) + "#a comment\n"),
		"manifests/" + Hash(im.Manifest): im.Manifest, "config/" + Hash(im.Blobs[0]): im.Blobs[0],
	}
	for _, layer := range im.Blobs[1:] {
		files["layers/"+Hash(layer)+".sqsh"] = squash(t, layer, options)
	}
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	return dir
}
