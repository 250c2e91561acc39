package oci

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"testing"

	"bobbin/domain/images"
)

func digestOf(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }

func wantError(t *testing.T, name string, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("%s: got %v, want %q", name, err, phrase)
	}
}

// manifestOf lists the config "{}", and so many of the layer "layer".
func manifestOf(layers int) string {
	layer := fmt.Sprintf(`{"mediaType": "application/vnd.oci.image.layer.v1.tar+gzip", "digest": %q}`, digestOf("layer"))
	return fmt.Sprintf(`{"schemaVersion": 2, "config": {"digest": %q}, "layers": [%s]}`, digestOf("{}"), strings.Join(slices.Repeat([]string{layer}, layers), ","))
}

func indexOf(architecture, document string) string {
	return fmt.Sprintf(`{"manifests": [{"digest": %q, "platform": {"os": "windows"}}, {"digest": %q, "platform": {"os": "linux", "architecture": %q}}]}`,
		digestOf("another"), digestOf(document), architecture)
}

// partsIn starts from the first document, and finds the others by their digests.
func partsIn(documents ...string) ([]string, error) {
	return readParts(func(name string) (io.ReadCloser, error) {
		at := slices.IndexFunc(documents, func(document string) bool { return name == "tag" || digestOf(document) == name })
		if at < 0 {
			return nil, fs.ErrNotExist
		}
		return io.NopCloser(strings.NewReader(documents[at])), nil
	}, "tag")
}

func nested(indexes int) []string {
	documents := []string{manifestOf(images.MostLayers)}
	for range indexes {
		documents = slices.Insert(documents, 0, indexOf(runtime.GOARCH, documents[0]))
	}
	return documents
}

func TestIndexesLeadToTheManifestForThisHost(t *testing.T) {
	parts, err := partsIn(nested(deepestIndex)...)
	if err != nil || len(parts) != 1+images.MostLayers || parts[0] != digestOf("{}") || parts[1] != digestOf("layer") {
		t.Errorf("got %.2q and %v", parts, err)
	}
}

func TestABadManifestIsRefusedByName(t *testing.T) {
	sound := manifestOf(1)
	for phrase, documents := range map[string][]string{
		"not the JSON of an image":   {"<html>"},
		"the schema 1":               {`{"schemaVersion": 1}`},
		"has 0 layers":               {manifestOf(0)},
		"needs 1 to 128":             {manifestOf(images.MostLayers + 1)},
		"no SHA-256 digest":          {strings.Replace(sound, digestOf("layer"), "sha256:../../etc", 1)},
		"no plain or compressed tar": {strings.Replace(sound, "+gzip", "+gzip+encrypted", 1)},
		"no image for linux/":        {indexOf("vax", sound), sound},
		"nested more than 4 deep":    nested(deepestIndex + 1),
		"more than 4194304 bytes":    {sound + strings.Repeat(" ", images.MostConfigBytes)},
	} {
		_, err := partsIn(documents...)
		wantError(t, "a manifest", err, phrase)
	}
	_, err := readParts(func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(sound)), nil }, digestOf("another"))
	wantError(t, "another manifest than was asked for", err, "its digest is wrong")
}

func TestABadConfigIsRefusedByName(t *testing.T) {
	for config, phrase := range map[string]string{
		`{"os": "linux", "architecture": "vax"}`: "is for linux/vax",
		`{"config": {"Env": ["A=\u0000"]}}`:      "a zero byte",
		`{"config": {"Cmd": "a string"}}`:        "not the JSON of an image",
	} {
		_, err := ReadConfig(strings.NewReader(config))
		wantError(t, config, err, phrase)
	}
}

// checkListed requires digests, since those become parts of URLs and paths.
func checkListed(t *testing.T, parts []string) {
	t.Helper()
	if len(parts) < 2 || len(parts) > 1+images.MostLayers || slices.ContainsFunc(parts, func(part string) bool { return !images.IsDigest(part) }) {
		t.Errorf("the parts are %q", parts)
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(indexOf(runtime.GOARCH, manifestOf(2)), manifestOf(2))
	f.Add(manifestOf(1), `{"config": {"Env": ["A=b"], "Cmd": ["c"]}}`)
	f.Fuzz(func(t *testing.T, top, other string) {
		if parts, err := partsIn(top, other); err == nil {
			checkListed(t, parts)
		}
		if config, err := ReadConfig(strings.NewReader(other)); err == nil && len(config) > 8*images.MostConfigBytes {
			t.Errorf("the config has grown to %d bytes", len(config))
		}
	})
}
