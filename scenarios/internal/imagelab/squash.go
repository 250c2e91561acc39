package imagelab

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// squash converts a layer for runC's store, where removals are written as an overlay has them.
func squash(t testing.TB, layer []byte, options []string) []byte {
	t.Helper()
	root, out := t.TempDir(), filepath.Join(t.TempDir(), "layer.sqsh")
	unpack := exec.Command("tar", "-xzpC", root)
	unpack.Stdin = bytes.NewReader(layer)
	must(t, unpack.Run())
	must(t, filepath.WalkDir(root, func(name string, _ fs.DirEntry, err error) error {
		switch dir, base := filepath.Split(name); {
		case base == ".wh..wh..opq":
			return cmp.Or(os.Remove(name), unix.Setxattr(dir, "trusted.overlay.opaque", []byte("y"), 0))
		case strings.HasPrefix(base, ".wh."):
			return cmp.Or(os.Remove(name), unix.Mknod(dir+strings.TrimPrefix(base, ".wh."), unix.S_IFCHR, 0))
		default:
			return err
		}
	}))
	Run(t, "mksquashfs", append([]string{root, out, "-quiet", "-processors", "1"}, options...)...)
	content, err := os.ReadFile(out)
	must(t, err)
	return content
}
