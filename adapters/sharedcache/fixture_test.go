package sharedcache

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bobbin/adapters/internal/scmtest"
	"bobbin/domain"
)

// rig is a cache in a local directory, and its manager. scenarios/hadoop/cluster has one in HDFS.
type rig struct {
	*scmtest.Manager
	t       *testing.T
	options Options
}

func newRig(t *testing.T) *rig {
	t.Helper()
	manager := scmtest.Start(t)
	return &rig{Manager: manager, t: t, options: Options{User: "yarn", Root: t.TempDir(), Manager: manager.Address}}
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

func (r *rig) file(content string) *os.File {
	r.t.Helper()
	file, err := os.CreateTemp(r.t.TempDir(), "")
	must(r.t, err)
	r.t.Cleanup(func() { file.Close() })
	_, err = file.WriteString(content)
	must(r.t, err)
	return file
}

func (r *rig) upload(name, content string) (domain.Publication, error) {
	return New(r.options, nil).Upload(r.t.Context(), r.file(content), name, anySize)
}

func (r *rig) wantUpload(name, content string, present bool) {
	r.t.Helper()
	got, err := r.upload(name, content)
	must(r.t, err)
	if want := (domain.Publication{Checksum: checksumOf(content), Present: present}); got != want {
		r.t.Errorf("the upload of %s ended as %+v, want %+v", name, got, want)
	}
}

// plant puts a file in the cache, as another node would.
func (r *rig) plant(name, content string) string {
	r.t.Helper()
	name = filepath.Join(r.options.Root, name)
	must(r.t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(r.t, os.WriteFile(name, []byte(content), 0o555))
	return name
}

// wantFiles compares all that is in the cache, apart from directories.
func (r *rig) wantFiles(want ...string) {
	r.t.Helper()
	var got []string
	must(r.t, fs.WalkDir(os.DirFS(r.options.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got = append(got, name)
		}
		return err
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Errorf("the cache's files:\n%s", diff)
	}
}

func checksumOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func entryOf(content, name string) string {
	sum := checksumOf(content)
	return fmt.Sprintf("%c/%c/%c/%s/%s", sum[0], sum[1], sum[2], sum, name)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

const anySize = 1 << 40
