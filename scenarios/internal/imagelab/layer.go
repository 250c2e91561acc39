// Package imagelab builds images for tests, and serves them from Debian's registry on loopback.
package imagelab

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Tool prepares one of the programs that the setup task unpacks, or skips the test.
func Tool(t testing.TB, name string, args ...string) *exec.Cmd {
	t.Helper()
	cache, _ := os.UserCacheDir()
	for _, top := range []string{cache + "/hadoop-lab/images", cache + "/hadoop-lab/runtimes"} {
		if found := slices.Concat(glob(top+"/usr/*bin/"+name), glob(top+"/bin/"+name)); len(found) > 0 {
			cmd := exec.Command(found[0], args...)
			cmd.Env = []string{"LD_LIBRARY_PATH=" + strings.Join(slices.Concat(glob(top+"/usr/lib/*-linux-gnu"), glob(top+"/lib/*-linux-gnu")), ":")}
			return cmd
		}
	}
	t.Skipf("%s is missing; `.ci/task setup` unpacks it", name)
	return nil
}

// Run runs a tool to its end, with no home but an empty one.
func Run(t testing.TB, name string, args ...string) {
	t.Helper()
	cmd := Tool(t, name, args...)
	cmd.Env = append(cmd.Env, "HOME="+t.TempDir(), "XDG_RUNTIME_DIR="+t.TempDir())
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, output)
	}
}

func glob(pattern string) []string {
	names, _ := filepath.Glob(pattern) // fails only for a bad pattern
	return names
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Entry is one of a layer's. Without a type it is a file or, if its name ends in a slash, a directory. Without a mode it has 0755.
type Entry struct {
	Name, Content, Link string
	Type                byte
	Mode                int64
}

// Layer returns a tar in gzip's form. It is not made smaller, which takes seconds under the race detector.
func Layer(t testing.TB, entries ...Entry) []byte {
	t.Helper()
	var packed bytes.Buffer
	compressor, err := gzip.NewWriterLevel(&packed, gzip.NoCompression)
	must(t, err)
	archive := tar.NewWriter(compressor)
	for _, e := range entries {
		must(t, archive.WriteHeader(&tar.Header{Name: e.Name, Typeflag: e.Type, Linkname: e.Link, Mode: cmp.Or(e.Mode, 0o755), Size: int64(len(e.Content))}))
		_, err := archive.Write([]byte(e.Content))
		must(t, err)
	}
	must(t, cmp.Or(archive.Close(), compressor.Close()))
	return packed.Bytes()
}

// Base returns a root with bash and BusyBox, which need no library.
func Base(t testing.TB) []Entry {
	t.Helper()
	bash, err := os.ReadFile(Tool(t, "bash-static").Path)
	must(t, err)
	program, err := exec.LookPath("busybox")
	if err != nil {
		t.Skip("busybox is missing; `.ci/task setup` installs it")
	}
	busybox, err := os.ReadFile(program)
	must(t, err)
	applets, err := exec.Command(program, "--list").Output()
	must(t, err)
	entries := []Entry{
		{Name: "bin/"}, {Name: "bin/bash", Content: string(bash)}, {Name: "bin/busybox", Content: string(busybox)},
		{Name: "etc/"}, {Name: "etc/passwd", Content: "root:x:0:0::/root:/bin/sh\n", Mode: 0o644}, {Name: "etc/release", Content: "base\n", Mode: 0o644},
		{Name: "tmp/", Mode: 0o1777}, {Name: "root/", Mode: 0o700},
	}
	for applet := range strings.FieldsSeq(string(applets)) {
		if applet != "busybox" {
			entries = append(entries, Entry{Name: "bin/" + applet, Type: tar.TypeSymlink, Link: "busybox"})
		}
	}
	return entries
}

// HostBash returns the host's bash, with its libraries.
func HostBash(t testing.TB) (entries []Entry) {
	t.Helper()
	libraries, err := exec.Command("ldd", "/bin/bash").Output()
	must(t, err)
	for _, name := range append(regexp.MustCompile(`/\S+`).FindAllString(string(libraries), -1), "/bin/bash") {
		content, err := os.ReadFile(name)
		must(t, err)
		entries = append(entries, Entry{Name: name[1:], Content: string(content)})
	}
	return entries
}
