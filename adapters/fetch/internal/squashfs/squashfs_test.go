package squashfs

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"bobbin/adapters/fetch/internal/tree"
	"bobbin/domain/images"
)

var roomy = tree.Limits{Bytes: 2 << 20, Entries: 50}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sample returns what testdata/make has had mksquashfs write.
func sample(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name + ".sqsh")
	must(t, err)
	return content
}

// unpack returns the layer's directory, and requires that nothing is written beside it.
func unpack(t *testing.T, content []byte, limits tree.Limits) (string, error) {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	must(t, err)
	defer root.Close()
	w := tree.NewWriter(root, tree.Modes{Dir: 0o700, File: 0o500}, limits, func() error { return nil })
	defer w.Close()
	must(t, w.Descend("layer"))
	failure := Unpack(w, bytes.NewReader(content))
	if entries, err := os.ReadDir(root.Name()); err != nil || len(entries) != 1 {
		t.Errorf("beside the layer there is %v, %v", entries, err)
	}
	return filepath.Join(root.Name(), "layer"), failure
}

func TestEachKindOfEntryIsUnpacked(t *testing.T) {
	for _, name := range []string{"plain", "gzip"} {
		dir, err := unpack(t, sample(t, name), roomy)
		must(t, err)
		stat := func(name string) (s syscall.Stat_t) {
			must(t, syscall.Lstat(filepath.Join(dir, name), &s))
			return s
		}
		blocks, _ := os.ReadFile(dir + "/dir/blocks")
		twin, _ := os.ReadFile(dir + "/dir/twin")
		target, _ := os.Readlink(dir + "/link")
		_, opaqueErr := syscall.Getxattr(dir+"/opaque", images.OpaqueAttribute, nil)
		for what, holds := range map[string]bool{
			"a file of several blocks": strings.Count(string(blocks), "\n") == 2000 && strings.HasSuffix(string(blocks), "\n1999\n2000\n"),
			"a setuid file":            stat("dir/blocks").Mode == syscall.S_IFREG|0o755,
			"a hard link":              string(twin) == "short\n" && stat("dir/twin").Nlink == 2,
			"a symbolic link":          target == "../nowhere",
			"a file of holes":          stat("holes").Size == 1<<20 && stat("holes").Blocks < 1<<10,
			"a removal":                stat("removed").Mode&syscall.S_IFMT == syscall.S_IFCHR && stat("removed").Rdev == 0,
			"an opaque directory":      opaqueErr == nil,
		} {
			if !holds {
				t.Errorf("%s: %s is wrong", name, what)
			}
		}
	}
}

func TestABadFileSystemIsRefusedByName(t *testing.T) {
	plain := sample(t, "plain")
	im, err := open(bytes.NewReader(plain))
	must(t, err)
	with := func(at int, value any) []byte {
		changed := slices.Clone(plain)
		_, err := binary.Encode(changed[at:], binary.LittleEndian, value)
		must(t, err)
		return changed
	}
	// A listing has the place of an entry's inode 8 bytes before its name. Each table here is one block, after a length of 2 bytes.
	entryOf := func(name string) int {
		return int(im.DirectoryTable) + bytes.Index(plain[im.DirectoryTable:], []byte(name)) - 8
	}
	removal := int(im.InodeTable) + 2 + int(binary.LittleEndian.Uint16(plain[entryOf("removed"):]))
	const blockSizeAt, methodAt, deviceAt = 12, 20, 20
	for name, c := range map[string]struct {
		content []byte
		limits  tree.Limits
		phrase  string
	}{
		"another format":                {[]byte("not one"), roomy, "no squashfs of version 4"},
		"a cut":                         {plain[:len(plain)/2], roomy, "corrupt"},
		"a huge block":                  {with(blockSizeAt, uint32(1<<30)), roomy, "corrupt"},
		"xz":                            {with(methodAt, uint16(4)), roomy, "(xz)"},
		"a name that leaves":            {with(entryOf("Zq")+8, []byte("..")), roomy, "leads outside"},
		"a device":                      {with(removal+deviceAt, uint32(0x801)), roomy, `"removed": a resource cannot hold a device`},
		"a directory that holds itself": {with(entryOf("link"), uint16(im.Root)), tree.Limits{Bytes: 1 << 30, Entries: 20}, "the limit is 20 entries"},
		"too many bytes":                {plain, tree.Limits{Bytes: 1 << 19, Entries: 50}, `"holes": the resource is too large`},
	} {
		if _, err := unpack(t, c.content, c.limits); err == nil || !strings.Contains(err.Error(), c.phrase) {
			t.Errorf("%s: got %v, want %q", name, err, c.phrase)
		}
	}
}

// FuzzUnpack wants no panic, and nothing written beside the layer.
func FuzzUnpack(f *testing.F) {
	f.Add(sample(f, "plain"))
	f.Add(sample(f, "gzip"))
	f.Fuzz(func(t *testing.T, content []byte) { _, _ = unpack(t, content, roomy) })
}
