package archives

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bobbin/adapters/fetch"
	"bobbin/domain"
	"bobbin/scenarios/internal/lab"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func shell(t *testing.T, dir, script string, env ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-euc", "set -o pipefail; umask 022"+helpers+script)
	cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), env, []string{"LC_ALL=C.UTF-8"})
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", script, err, output)
	}
}

func TestBobbinUnpacksWhatHadoopDoes(t *testing.T) {
	for _, tool := range strings.Fields("bsdtar busybox pax cpio compress jlha 7z git jar zip bzip2 xz zstd python3") {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("`.ci/task setup` installs it: %v", err)
		}
	}
	l, sources, in, byHadoop := lab.ForTest(t, lab.Options{}), t.TempDir(), t.TempDir(), t.TempDir()
	shapes, err := filepath.Abs("testdata/shapes.py")
	must(t, err)
	shell(t, sources, trees)
	archives := slices.Concat(tars, zips)
	for _, a := range archives {
		if a.script != "" {
			shell(t, filepath.Join(sources, a.tree), a.script, "A="+filepath.Join(in, a.name), "SCRATCH="+t.TempDir(), "SHAPES="+shapes)
		}
		if a.recode != nil {
			content, err := os.ReadFile(filepath.Join(in, a.name))
			must(t, err)
			must(t, os.WriteFile(filepath.Join(in, a.name), a.recode(t, content), 0o644))
		}
	}
	java := l.Command(t.Context(), "", "testdata/Localize.java", filepath.Join(sources, "plain"), in, byHadoop)
	java.Env = append(java.Env, "LC_ALL=C.UTF-8")
	if output, err := java.CombinedOutput(); err != nil {
		t.Fatalf("Localize: %v\n%s", err, output)
	}

	for _, a := range archives {
		t.Run(a.name, func(t *testing.T) {
			ours, err := unpack(t, filepath.Join(in, a.name))
			refusal, _ := os.ReadFile(filepath.Join(byHadoop, a.name+".refused"))
			theirs := filepath.Join(byHadoop, a.name, a.name)
			switch {
			case a.cause != "":
				if err == nil || !strings.Contains(err.Error(), a.cause) || a.cause != "truncated" && strings.Contains(err.Error(), "truncated") {
					t.Errorf("Bobbin says %v, want %q", err, a.cause)
				}
				if (refusal == nil) != a.unsafe && a.name != "device.tar" { // that depends on who runs the test
					t.Errorf("Hadoop says %q", refusal)
				}
			case err != nil:
				t.Errorf("Bobbin says %v, and Hadoop %q", err, refusal)
			case a.beyondHadoop:
				a.wantAlike(t, filepath.Join(sources, a.tree), ours)
				if refusal == nil && maps.Equal(a.list(t, theirs), a.list(t, ours)) {
					t.Error("Hadoop unpacks it too")
				}
			case refusal != nil:
				t.Errorf("Hadoop says %s", refusal)
			default:
				a.wantAlike(t, theirs, ours)
			}
		})
	}
}

// unpack returns the directory that Bobbin makes of an archive.
func unpack(t *testing.T, file string) (string, error) {
	t.Helper()
	dir, err := os.OpenRoot(t.TempDir())
	must(t, err)
	defer dir.Close()
	fetcher := fetch.New(fetch.Options{})
	source := domain.Source{Scheme: "file", Path: file, Type: domain.Archive, Modified: domain.AnyTime}
	_, err = fetcher.Fetch(t.Context(), dir, fetch.Request{Source: source, Visibility: domain.Application})
	return filepath.Join(dir.Name(), source.Name()), err
}

func (a archive) wantAlike(t *testing.T, want, got string) {
	t.Helper()
	if diff := cmp.Diff(a.list(t, want), a.list(t, got)); diff != "" {
		t.Errorf("(-want +Bobbin's):\n%s", diff)
	}
}

// list describes each file beneath a directory. Of a zip, Hadoop makes no empty directory, and writes a link's target as a file.
func (a archive) list(t *testing.T, root string) map[string]string {
	t.Helper()
	isZip, found := strings.HasSuffix(a.name, ".zip") || strings.HasSuffix(a.name, ".jar"), map[string]string{}
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || isZip && entry.IsDir() {
			return err
		}
		kind, content := entry.Type(), []byte(nil)
		if kind.IsRegular() {
			content, err = os.ReadFile(path)
		} else if kind == fs.ModeSymlink {
			var target string
			target, err = os.Readlink(path)
			content = []byte(target)
		}
		if isZip {
			kind = 0
		}
		found[strings.TrimPrefix(path, root)] = fmt.Sprintf("%v %.8x", kind, sha256.Sum256(content))
		return err
	}))
	return found
}
