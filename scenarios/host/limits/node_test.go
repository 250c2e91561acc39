package limits

import (
	"bytes"
	"errors"
	"fmt"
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

var binary string

func TestMain(m *testing.M) { lab.RunWithBobbin(m, &binary) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// node is where one test runs Bobbin.
type node struct {
	*probe.Plot
	t        *testing.T
	settings []string
	account  *syscall.Credential
}

func newNode(t *testing.T, settings ...string) *node {
	probe.NeedRoot(t)
	n := &node{Plot: probe.NewPlot(t), t: t}
	// Where the host has its controllers in v2, the plot must be given them.
	for _, controller := range []string{"memory", "cpu", "pids"} {
		lists := func(file string) bool {
			return slices.Contains(strings.Fields(n.read(filepath.Join(n.Cgroup, "..", file))), controller)
		}
		if lists("cgroup.controllers") && !lists("cgroup.subtree_control") {
			t.Skipf("the test's own cgroup does not hand the %s controller down", controller)
		}
	}
	n.settings = append([]string{
		"bobbin.cgroup.root=" + n.Cgroup, "bobbin.pool.uid-range=" + n.UIDRange(), "yarn.nodemanager.container-monitor.interval-ms=50",
	}, settings...)
	return n
}

func (n *node) read(name string) string {
	content, _ := os.ReadFile(name)
	return string(content)
}

func (n *node) command(args ...string) *exec.Cmd {
	all := []string{"run"}
	for _, setting := range n.settings {
		all = append(all, "-D", setting)
	}
	cmd := exec.CommandContext(n.t.Context(), binary, append(all, args...)...)
	cmd.Dir, cmd.Env = n.Dir, []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + n.Dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: n.account}
	return cmd
}

var treeName = regexp.MustCompile(`bobbin-[0-9a-f]{12}`)

// run returns all of the output. It requires that nothing is left, in v1 too if the output names the node's tree.
func (n *node) run(status int, args ...string) string {
	n.t.Helper()
	output, err := n.command(args...).CombinedOutput()
	if exit, _ := errors.AsType[*exec.ExitError](err); err == nil && status != 0 || err != nil && (exit == nil || exit.ExitCode() != status) {
		n.t.Fatalf("got %v, want status %d:\n%s", err, status, output)
	}
	left := n.Remains()
	if tree := treeName.Find(output); tree != nil {
		left = append(left, probe.LegacyCgroups(string(tree))...)
	}
	if len(left) > 0 {
		n.t.Errorf("left behind: %q", left)
	}
	return string(bytes.TrimSpace(output))
}

// workload writes one application for each entry, which has its keys but the command, and then its script.
func (n *node) workload(entries ...[2]string) string {
	text := "applications:\n"
	for _, entry := range entries {
		text += fmt.Sprintf("- {%s, command: %q}\n", entry[0], entry[1])
	}
	file := filepath.Join(n.Dir, "workload.yaml")
	must(n.t, os.WriteFile(file, []byte(text), 0o644))
	return file
}

// meetingPlace is a directory through which containers of different submitters wait for each other.
func (n *node) meetingPlace(fifos ...string) string {
	dir := probe.OpenDir(n.t, "/var/lib")
	for _, name := range fifos {
		must(n.t, syscall.Mkfifo(dir+"/"+name, 0o666))
		must(n.t, os.Chmod(dir+"/"+name, 0o666))
	}
	n.settings = append(n.settings, "bobbin.pool.writable-paths="+dir)
	return dir
}

func wantMatch(t *testing.T, output string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(output) {
			t.Errorf("no %q in:\n%s", pattern, output)
		}
	}
}
