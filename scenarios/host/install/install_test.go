//go:build guest

package install

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

var checkout, _ = filepath.Abs("../../..")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run returns the output of a command that must succeed, and print the phrases.
func run(t *testing.T, command *exec.Cmd, phrases ...string) string {
	t.Helper()
	printed, err := command.CombinedOutput()
	for _, phrase := range append(phrases, "") {
		if err != nil || !strings.Contains(string(printed), phrase) {
			t.Fatalf("%s: got %v; want the words %q in:\n%s", command, err, phrase, printed[max(len(printed)-4000, 0):])
		}
	}
	return string(printed)
}

func pack(t *testing.T, dir, version string, architectures ...string) {
	t.Helper()
	build := exec.Command(checkout+"/cmd/bobbin/packaging/build", append([]string{dir}, architectures...)...)
	build.Env = append(os.Environ(), "VERSION="+version)
	run(t, build)
}

func TestEachArchitectureGetsItsOwnStaticBinaryAndTheSameBytesTwice(t *testing.T) {
	dir, again := t.TempDir(), t.TempDir()
	pack(t, dir, "1.0.0", "amd64", "arm64")
	for architecture, cpu := range map[string]string{"amd64": "x86_64", "arm64": "aarch64"} {
		root, deb := t.TempDir(), dir+"/bobbin_1.0.0_"+architecture+".deb"
		run(t, exec.Command("dpkg-deb", "--field", deb), "Architecture: "+architecture)
		run(t, exec.Command("dpkg-deb", "--extract", deb, root))
		run(t, exec.Command("tar", "-C", root, "-xf", dir+"/bobbin-1.0.0-linux-"+architecture+".tar.gz"))
		run(t, exec.Command("cmp", root+"/bin/bobbin", root+"/usr/bin/bobbin"))
		run(t, exec.Command("sh", "-ec", `cd "$(mktemp -dp "$1")"; busybox rpm2cpio "$0" | busybox cpio -idm; cmp usr/bin/bobbin ../bin/bobbin`,
			dir+"/bobbin-1.0.0-1."+cpu+".rpm", root))
		run(t, exec.Command("qemu-"+cpu, root+"/bin/bobbin", "version"), "bobbin 1.0.0\n", "linux/"+architecture)
		binary, err := elf.Open(root + "/bin/bobbin")
		must(t, err)
		if libraries, _ := binary.ImportedLibraries(); len(libraries) > 0 {
			t.Errorf("the binary for %s needs %v", architecture, libraries)
		}
		binary.Close()
	}
	pack(t, again, "1.0.0", "amd64", "arm64")
	first, _ := os.ReadFile(dir + "/SHA256SUMS")
	if second, _ := os.ReadFile(again + "/SHA256SUMS"); !bytes.Equal(first, second) || bytes.Count(first, []byte("\n")) != 6 {
		t.Errorf("two builds gave\n%s\nand\n%s", first, second)
	}
}

func TestAnInstalledBinaryRunsMapReduce(t *testing.T) {
	probe.NeedRoot(t)
	l := lab.ForTest(t, lab.Options{Settings: lab.SmallJobs()}, lab.NameNode, lab.DataNode, lab.ResourceManager)
	must(t, l.MakeJobDirs("alice"))
	for way, install := range map[string]func(t *testing.T, prefix string){
		"from the deb": func(t *testing.T, prefix string) {
			dir := t.TempDir()
			pack(t, dir, "1.0.0", "amd64")
			run(t, exec.Command("dpkg-deb", "--extract", dir+"/bobbin_1.0.0_amd64.deb", prefix))
		},
		"from a git URL": func(t *testing.T, prefix string) {
			script := exec.Command("sh", "-ec", `git clone "$0" bobbin; CGO_ENABLED=0 go -C bobbin install ./cmd/bobbin; rm -rf bobbin`, "file://"+checkout)
			script.Dir, script.Env = t.TempDir(), append(os.Environ(), "GOBIN="+prefix+"/usr/bin")
			run(t, script)
		},
	} {
		t.Run(way, func(t *testing.T) {
			prefix, plot := probe.OpenDir(t, "/var/lib"), probe.NewPlot(t)
			install(t, prefix)
			t.Log(run(t, exec.Command(prefix+"/usr/bin/bobbin", "version")))
			t.Chdir(prefix)
			must(t, l.StartBobbin(prefix+"/usr/bin/bobbin", plot.Flags()...))
			defer func() { must(t, l.Stop(lab.Bobbin)) }()
			must(t, l.AwaitNodes(t.Context(), 1))
			run(t, l.Command(t.Context(), "alice", "examples", "pi", "3", "1000"), "Estimated value of Pi is 3.14133333")
			run(t, exec.Command(prefix+"/usr/bin/bobbin", "pool", "who", strconv.Itoa(plot.FirstUID), "--conf", l.ConfDir()), "alice")
		})
	}
}
