package fetch_test

import (
	"os"
	"os/user"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bobbin/adapters/fetch"
	"bobbin/domain"
)

// forUpload marks a request for the shared cache, and returns the directory for its original.
func forUpload(t *testing.T, request *fetch.Request) string {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	check(t, err)
	t.Cleanup(func() { check(t, root.Close()) })
	request.Original = root
	return root.Name()
}

func TestOnlyADroppedArchiveIsKeptForUpload(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "mkdir d.zip; echo 1 > f; tar -czf a.tgz f; jar -cMf a.jar f")
	for _, c := range []struct {
		name string
		kind domain.ResourceType
		kept bool
	}{
		{"a.tgz", domain.Archive, true}, {"a.jar", domain.Archive, true}, {"a.tgz", domain.Pattern, true},
		{"a.jar", domain.Pattern, false}, {"a.tgz", domain.File, false}, {"f", domain.Archive, false}, {"d.zip", domain.Archive, false},
	} {
		request := requestFor(filepath.Join(dir, c.name), c.kind)
		plain := run(t, request)
		originals := forUpload(t, &request)
		got := run(t, request)
		got.wantTree(t, list(t, plain.path))
		want := listing{}
		if c.kept {
			want[c.name] = list(t, request.Source.Path)["."]
			if mode := lstat(t, originals, c.name).Mode(); mode != 0o500 {
				t.Errorf("%v: the original has mode %v", c, mode)
			}
		}
		if diff := cmp.Diff(want, list(t, originals)); diff != "" {
			t.Errorf("%v: the originals differ (-want +got):\n%s", c, diff)
		}
		if extra := got.size - plain.size; extra != int64(len(want[c.name])) {
			t.Errorf("%v: %d more bytes were counted, want %d", c, extra, len(want[c.name]))
		}
	}
}

func TestOriginOfALocalFile(t *testing.T) {
	me, err := user.Current()
	check(t, err)
	dir := publicDir(t)
	shell(t, dir, "mkdir -m 700 closed; mkdir d; touch open own closed/f; chmod 600 own; ln -s closed/f link")
	for name, want := range map[string]domain.Origin{
		"open": {Public: true}, "d": {Public: true, Directory: true}, "own": {}, "closed/f": {}, "link": {},
	} {
		for _, submitter := range []string{me.Username, "somebody-else"} {
			request := requestFor(filepath.Join(dir, name), domain.File)
			request.User, want.Owned = submitter, submitter == me.Username
			forUpload(t, &request)
			if got := run(t, request); got.err != nil || got.origin != want {
				t.Errorf("%s for %s: got %+v (%v), want %+v", name, submitter, got.origin, got.err, want)
			}
		}
	}
}
