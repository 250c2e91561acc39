package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

// binary is the real one, where every account can run it.
var binary string

func TestMain(m *testing.M) { lab.RunWithBobbin(m, &binary) }

// host is where one test runs Bobbin. The test fails if anything is left there when it ends.
type host struct {
	*probe.Plot
	t *testing.T
	// tmp is the commands' TMPDIR.
	tmp string
	// account, unless nil, runs the commands.
	account *syscall.Credential
}

// anyHost runs commands as whoever runs the test.
func anyHost(t *testing.T) *host {
	t.Helper()
	t.Parallel()
	h := &host{Plot: probe.NewPlot(t), t: t}
	h.tmp = h.path("tmp")
	must(t, os.Mkdir(h.tmp, 0o755))
	t.Cleanup(func() {
		if !t.Failed() {
			h.wantNothingLeft()
		}
	})
	return h
}

func rootHost(t *testing.T) *host {
	t.Helper()
	probe.NeedRoot(t)
	return anyHost(t)
}

// rootlessHost runs commands as an ordinary user, who owns its directories.
func rootlessHost(t *testing.T) *host {
	t.Helper()
	h := anyHost(t)
	if probe.IsRoot() {
		h.account = &syscall.Credential{Uid: uint32(h.LastUID), Gid: uint32(h.LastUID)}
		must(t, os.Chown(h.Dir, h.LastUID, h.LastUID))
		must(t, os.Chown(h.tmp, h.LastUID, h.LastUID))
	}
	return h
}

// withAndWithoutRoot runs a test of what must not depend on privilege.
func withAndWithoutRoot(t *testing.T, test func(*testing.T, *host)) {
	t.Helper()
	t.Parallel()
	t.Run("root", func(t *testing.T) { test(t, rootHost(t)) })
	t.Run("rootless", func(t *testing.T) { test(t, rootlessHost(t)) })
}

func (h *host) wantNothingLeft() {
	h.t.Helper()
	left, err := filepath.Glob(h.tmp + "/*")
	must(h.t, err)
	left = append(left, h.Remains()...)
	if h.account == nil {
		left = append(left, h.Leases()...)
	}
	for _, thing := range left {
		h.t.Errorf("left behind: %s", thing)
	}
}

func (h *host) path(name string) string { return filepath.Join(h.Dir, name) }

func (h *host) glob(pattern string) []string {
	matches, err := filepath.Glob(h.path(pattern))
	must(h.t, err)
	return matches
}

func (h *host) write(name, content string, mode os.FileMode) string {
	h.t.Helper()
	must(h.t, os.MkdirAll(filepath.Dir(h.path(name)), 0o755))
	must(h.t, os.WriteFile(h.path(name), []byte(content), mode))
	return h.path(name)
}

// command prepares a program in the plot, as the leader of a process group, with a bare environment.
func (h *host) command(program string, args ...string) *exec.Cmd {
	h.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = h.Dir, []string{"PATH=/usr/bin:/bin", "TMPDIR=" + h.tmp}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: h.account}
	if h.Cgroup != "" {
		probe.InCgroup(h.t, cmd, h.Cgroup)
	}
	return cmd
}

// runArgs puts "run" and the plot's uids in front.
func (h *host) runArgs(args ...string) []string {
	return append([]string{"run", "-D", "bobbin.pool.uid-range=" + h.UIDRange()}, args...)
}

func (h *host) startRun(args ...string) *process {
	h.t.Helper()
	return h.start(h.command(binary, h.runArgs(args...)...))
}

func (h *host) run(args ...string) result {
	h.t.Helper()
	return h.startRun(args...).wait()
}

// startInShell runs a script in which "$@" is "bobbin run" with these arguments.
func (h *host) startInShell(script string, args ...string) *process {
	h.t.Helper()
	return h.start(h.command("bash", append([]string{"-c", script, "bash", binary}, h.runArgs(args...)...)...))
}

func (h *host) bobbin(args ...string) result {
	h.t.Helper()
	return h.start(h.command(binary, args...)).wait()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
