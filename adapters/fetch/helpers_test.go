package fetch_test

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bobbin/adapters/fetch"
	"bobbin/domain"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// publicDir returns a directory that everyone can reach, which one from t.TempDir is not.
func publicDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "bobbin-fetch-") //nolint:usetesting // see above
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	check(t, os.Chmod(dir, 0o755))
	return dir
}

// shell runs a script in dir, to make files as real tools make them.
func shell(t testing.TB, dir, script string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", "umask 022\n"+script)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// requestFor asks for a local path as a private resource, with its present modification time.
func requestFor(path string, kind domain.ResourceType) fetch.Request {
	source := domain.Source{Scheme: "file", Path: path, Type: kind}
	if info, err := os.Stat(path); err == nil {
		source.Modified = info.ModTime().UnixMilli()
	}
	return fetch.Request{Source: source, Visibility: domain.Private, User: "alice"}
}

// archiveRequest stores content under name, and asks for it as an archive.
func archiveRequest(t testing.TB, name string, content []byte) fetch.Request {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, content, 0o600))
	return requestFor(path, domain.Archive)
}

type outcome struct {
	dir    string // what Fetch was given
	path   string // the resource in it
	size   int64
	origin domain.Origin
	err    error
}

func run(t testing.TB, request fetch.Request) outcome {
	t.Helper()
	return runWith(t.Context(), t, fetch.Options{}, request)
}

func runWith(ctx context.Context, t testing.TB, options fetch.Options, request fetch.Request) outcome {
	t.Helper()
	fetcher := fetch.New(options)
	dir := t.TempDir()
	root, err := os.OpenRoot(dir)
	check(t, err)
	download, err := fetcher.Fetch(ctx, root, request)
	check(t, root.Close())
	return outcome{dir: dir, path: filepath.Join(dir, request.Source.Name()), size: download.Bytes, origin: download.Origin, err: err}
}

func (o outcome) wantError(t testing.TB, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if o.err == nil || !strings.Contains(o.err.Error(), phrase) {
			t.Fatalf("got the error %v, want one with %q", o.err, phrase)
		}
	}
}

func (o outcome) wantTree(t testing.TB, want listing) {
	t.Helper()
	check(t, o.err)
	if diff := cmp.Diff(want, list(t, o.path)); diff != "" {
		t.Fatalf("the resource differs (-want +got):\n%s", diff)
	}
	if entries, err := os.ReadDir(o.dir); err != nil || len(entries) != 1 {
		t.Fatalf("the directory holds %v (%v), want the resource alone", entries, err)
	}
}

// listing maps a path to a file's content, "-> TARGET" for a link, or isDir. A lone file is ".".
type listing map[string]string

const isDir = "(directory)"

func list(t testing.TB, root string) listing {
	t.Helper()
	found := listing{}
	check(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		check(t, err)
		name, err := filepath.Rel(root, path)
		check(t, err)
		switch {
		case entry.IsDir() && name == ".":
		case entry.IsDir():
			found[name] = isDir
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(path)
			check(t, err)
			found[name] = "-> " + target
		default:
			content, err := os.ReadFile(path)
			check(t, err)
			found[name] = string(content)
		}
		return nil
	}))
	return found
}

func lstat(t testing.TB, path ...string) fs.FileInfo {
	t.Helper()
	info, err := os.Lstat(filepath.Join(path...))
	check(t, err)
	return info
}
