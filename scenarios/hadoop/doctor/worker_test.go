package doctor

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

const nm = "yarn.nodemanager."

type finding struct{ Level, Topic, Text, Remedy, Run string }

// worker is a sound node of the lab's cluster, until a test makes a mistake.
type worker struct {
	*namespace
	lab      *lab.Lab
	binary   string
	settings map[string]string
	// wrapper, unless empty, is the command that starts Bobbin.
	wrapper []string
}

func newWorker(t *testing.T, l *lab.Lab, binary string) *worker {
	t.Helper()
	w := &worker{namespace: newNamespace(t, l.Env()), lab: l, binary: binary, settings: l.Settings()}
	maps.Copy(w.settings, map[string]string{
		nm + "address": "localhost:0", nm + "webapp.address": "localhost:0", "mapreduce.shuffle.port": "0", nm + "aux-services": "mapreduce_shuffle",
		nm + "local-dirs": w.path("disk/local"), nm + "log-dirs": w.path("logs"), nm + "recovery.dir": w.path("state"),
		nm + "resource.memory-mb": "256", nm + "resource.cpu-vcores": "4", "bobbin.pool.uid-range": w.UIDRange(),
		"hadoop.registry.rm.enabled": "true", "hadoop.registry.secure": "true", "hadoop.registry.system.accounts": "sasl:" + lab.NodeService + "@",
	})
	w.shell("mkdir conf disk")
	return w
}

func (w *worker) path(name string) string { return filepath.Join(w.Dir, name) }

func (w *worker) bobbin(args ...string) *exec.Cmd {
	w.t.Helper()
	site := "<configuration>\n"
	for _, key := range slices.Sorted(maps.Keys(w.settings)) {
		site += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>\n", key, w.settings[key])
	}
	must(w.t, os.WriteFile(w.path("conf/yarn-site.xml"), []byte(site+"</configuration>"), 0o644))
	return w.command(slices.Concat(w.wrapper, []string{w.binary}, args, []string{"--conf", w.path("conf")})...)
}

// doctor also checks the exit status, that each fault has a remedy, and that nothing has changed.
func (w *worker) doctor(args ...string) []finding {
	w.t.Helper()
	snapshot := `find . ` + w.Cgroup + ` \( -path ./conf -o -path ./state/bobbin/node -o -name '*.log' \) -prune -o -printf '%p %m %U\n' | sort`
	before, cmd := w.shell(snapshot), w.bobbin(append([]string{"doctor", "--json", "--timeout", "2m"}, args...)...)
	output, _ := cmd.Output()
	var report struct{ Findings []finding }
	must(w.t, json.Unmarshal(output, &report))
	if after := w.shell(snapshot); after != before {
		w.t.Errorf("doctor has changed\n%s\nto\n%s", before, after)
	}
	found := faults(report.Findings)
	if cmd.ProcessState.ExitCode() != min(len(found), 1) || slices.ContainsFunc(found, func(f finding) bool { return f.Remedy == "" }) {
		w.t.Errorf("doctor exits with %d after %s", cmd.ProcessState.ExitCode(), output)
	}
	return report.Findings
}

func faults(findings []finding) []finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return f.Level != "fault" })
}

// find matches a pattern against "LEVEL: TEXT".
func find(findings []finding, pattern string) (finding, bool) {
	for _, f := range findings {
		if regexp.MustCompile(pattern).MatchString(f.Level + ": " + f.Text) {
			return f, true
		}
	}
	return finding{}, false
}

// serve returns once the node has joined the cluster.
func (w *worker) serve() (stop func()) {
	w.t.Helper()
	log, err := os.CreateTemp(w.Dir, "*.log")
	must(w.t, err)
	defer log.Close()
	cmd := w.bobbin("serve")
	cmd.Stderr = log
	node := lab.Start(w.t, cmd)
	said := func() string {
		text, _ := os.ReadFile(log.Name())
		return string(text)
	}
	if !node.Reaches(w.t, "the node to register", func() bool { return strings.Contains(said(), "state=joined") }) {
		w.t.Fatalf("the node has ended:\n%s", said())
	}
	return func() {
		must(w.t, cmd.Process.Signal(syscall.SIGTERM))
		probe.Await(w.t, "the node to stop", node.HasExited)
		if !cmd.ProcessState.Success() {
			w.t.Fatalf("the node ended with %v:\n%s", cmd.ProcessState, said())
		}
	}
}

// linger starts a process that lasts until it is killed, and returns once it has printed a line.
func (w *worker) linger(script string) *exec.Cmd {
	w.t.Helper()
	cmd := w.command("bash", "-ec", script)
	output, err := cmd.StdoutPipe()
	must(w.t, err)
	must(w.t, cmd.Start())
	w.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	_, err = output.Read(make([]byte, 1))
	must(w.t, err)
	return cmd
}

// closedPort returns a loopback address that refuses connections, and that nobody else can take.
func closedPort(t *testing.T) string {
	t.Helper()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	must(t, err)
	t.Cleanup(func() { syscall.Close(socket) })
	must(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound, err := syscall.Getsockname(socket)
	must(t, err)
	return fmt.Sprint("localhost:", bound.(*syscall.SockaddrInet4).Port)
}
