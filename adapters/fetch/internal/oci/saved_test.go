package oci

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// pack returns a tar. Content that begins with an arrow makes a link.
func pack(files map[string]string) []byte {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if target, isLink := strings.CutPrefix(files[name], "->"); isLink {
			_ = w.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target})
		} else {
			_ = w.WriteHeader(&tar.Header{Name: name, Size: int64(len(files[name]))})
			_, _ = io.WriteString(w, files[name])
		}
	}
	_ = w.Close()
	return packed.Bytes()
}

// oldForm is what Docker saved before it took up OCI's layout, with changes as name and content.
func oldForm(changes ...string) []byte {
	files := map[string]string{
		"manifest.json": `[{"Config": "c.json", "RepoTags": ["r.test/a:1"], "Layers": ["2/layer.tar"]}, {"Config": "c.json", "RepoTags": ["b:1"]}]`,
		"c.json":        fmt.Sprintf(`{"rootfs": {"diff_ids": [%q]}}`, digestOf("layer")),
		"1/layer.tar":   "layer", "2/layer.tar": "->../1/layer.tar",
	}
	for pair := range slices.Chunk(changes, 2) {
		files[pair[0]] = pair[1]
	}
	return pack(files)
}

func layout(layer string) []byte {
	return pack(map[string]string{
		"index.json":                      fmt.Sprintf(`{"manifests": [{"digest": %q, "annotations": {"org.opencontainers.image.ref.name": "a:1"}}]}`, digestOf(manifestOf(1))),
		blobPath(digestOf(manifestOf(1))): manifestOf(1), blobPath(digestOf("layer")): layer,
	})
}

// lastLayer reads that of the image with a name.
func lastLayer(t *testing.T, packed []byte, name string) (string, error) {
	t.Helper()
	folder, err := archived(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return "", err
	}
	saved := &Saved{folder: folder, name: name}
	parts, err := saved.Parts()
	if err != nil {
		return "", err
	}
	checkListed(t, parts)
	blob, err := saved.Open(parts[len(parts)-1], func(content io.Reader, _ int64) io.Reader { return content })
	if err != nil {
		return "", err
	}
	defer blob.Close()
	content, err := readAll(blob)
	if err == nil && digestOf(string(content)) != parts[len(parts)-1] {
		t.Errorf("%.100q has passed for %s", content, parts[len(parts)-1])
	}
	return string(content), err
}

func TestBothFormsOfAnArchiveAreRead(t *testing.T) {
	for form, packed := range map[string][]byte{"old": oldForm(), "OCI": layout("layer")} {
		if layer, err := lastLayer(t, packed, "a:1"); layer != "layer" || err != nil {
			t.Errorf("%s: got %q and %v", form, layer, err)
		}
	}
}

func TestABadArchiveIsRefusedByName(t *testing.T) {
	for _, c := range []struct {
		packed       []byte
		name, phrase string
	}{
		{oldForm(), "", "it has r.test/a:1, b:1"},
		{oldForm(), "b:1", "it has 0 layers, and its config has digests for 1"},
		{oldForm("1/layer.tar", "other"), "a:1", "its digest is wrong"},
		{layout("other"), "", "its digest is wrong"},
		{oldForm("2/layer.tar", "->../../etc/passwd"), "a:1", `it has no "../etc/passwd"`},
		{oldForm("manifest.json", "[]"), "", "it holds no image"},
		{pack(nil), "", "neither an OCI layout nor"},
		{oldForm()[:1100], "a:1", "a whole, plain tar"},
		{bytes.Repeat(pack(map[string]string{"a": ""})[:512], mostArchived+1), "", "at most 100,000 entries"},
	} {
		_, err := lastLayer(t, c.packed, c.name)
		wantError(t, c.name, err, c.phrase)
	}
	_, _, err := directory(t.TempDir(), os.Open)("../beside")
	wantError(t, "in a directory", err, "leads outside it")
}

func FuzzSaved(f *testing.F) {
	f.Add(oldForm(), "a:1")
	f.Add(layout("layer"), "")
	f.Fuzz(func(t *testing.T, packed []byte, name string) { _, _ = lastLayer(t, packed, name) })
}
