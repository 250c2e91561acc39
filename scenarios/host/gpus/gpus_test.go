package gpus

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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

const (
	withPlugin = "-Dyarn.nodemanager.resource-plugins=yarn.io/gpu"
	allowed    = "-Dyarn.nodemanager.resource-plugins.gpu.allowed-gpu-devices="
)

// host has four GPUs.
type host struct {
	*probe.GPUs
	t       *testing.T
	plot    *probe.Plot
	account *syscall.Credential
}

func newHost(t *testing.T) *host {
	probe.NeedRoot(t)
	h := &host{GPUs: probe.NewGPUs(t, 4), t: t, plot: probe.NewPlot(t)}
	t.Cleanup(func() {
		if left := append(h.plot.Remains(), h.Claims()...); len(left) > 0 {
			t.Errorf("left behind: %q", left)
		}
	})
	return h
}

func (h *host) command(args ...string) *exec.Cmd {
	all := append([]string{"run"}, h.plot.Flags()...)
	for _, setting := range h.Settings() {
		all = append(all, "-D", setting)
	}
	cmd := exec.CommandContext(h.t.Context(), binary, append(all, args...)...)
	cmd.Dir, cmd.Env = h.plot.Dir, []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + h.plot.Dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: h.account}
	return cmd
}

// want runs Bobbin, and looks for each phrase in its output.
func (h *host) want(status int, args []string, phrases ...string) string {
	h.t.Helper()
	cmd := h.command(args...)
	output, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != status {
		h.t.Fatalf("%q: got the status %d, want %d:\n%s", args, got, status, output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(string(output), phrase) {
			h.t.Errorf("%q: want %q in:\n%s", args, phrase, output)
		}
	}
	return string(output)
}

// trying returns the arguments of a command that tries each GPU.
func (h *host) trying(flags ...string) []string {
	return append(flags, "--", "bash", "-c", h.Try()+`echo "named ${NVIDIA_VISIBLE_DEVICES-none}, to CUDA ${CUDA_VISIBLE_DEVICES-none}"`)
}

func TestACommandOpensOnlyTheGPUsThatItAsksFor(t *testing.T) {
	h := newHost(t)
	h.want(0, h.trying("--gpus", "1"), "GPUs: open no no no\n", "named GPU-0, to CUDA none\n")
	h.want(0, h.trying("--gpus", "4"), "GPUs: open open open open\n")
	h.want(0, h.trying(withPlugin), "GPUs: no no no no\n", "named none")
	h.want(0, h.trying(), "GPUs: open open open open\n")
}

func TestAGPUThatIsNotListedIsNobodys(t *testing.T) {
	h := newHost(t)
	list := fmt.Sprintf("%s1:%d,3:%d", allowed, h.Minors[1], h.Minors[3])
	h.want(0, h.trying(list, "--gpus", "2"), "GPUs: no open no open\n")
	h.want(1, h.trying(list, "--gpus", "3"), "asks for 3 of yarn.io/gpu, and this node has 2")
}

func TestAWorkloadsContainersShareNoGPUAndWaitTheirTurn(t *testing.T) {
	h := newHost(t)
	meeting, file := probe.OpenDir(t, "/var/lib"), filepath.Join(h.plot.Dir, "workload.yaml")
	must(t, os.Chmod(meeting, 0o777))
	// The first three end only once all of them have begun.
	meet := fmt.Sprintf("%stouch %s/$USER; until [ $(ls %[2]s | wc -l) -ge 3 ]; do sleep 0.02; done", h.Try(), meeting)
	must(t, os.WriteFile(file, fmt.Appendf(nil, `applications:
- {user: alice, gpus: 1, command: %q}
- {user: bob, gpus: 2, command: %[1]q}
- {user: carol, command: %[1]q}
`, meet), 0o644))
	output := h.want(0, []string{"-Dbobbin.pool.writable-paths=" + meeting, "-f", file}, "[carol/1] GPUs: no no no no\n")
	if !slices.ContainsFunc([][2]string{{"open no no no", "no open open no"}, {"no no open no", "open open no no"}}, func(pair [2]string) bool {
		return strings.Contains(output, "[alice/1] GPUs: "+pair[0]) && strings.Contains(output, "[bob/1] GPUs: "+pair[1])
	}) {
		t.Errorf("alice and bob do not each have their own:\n%s", output)
	}

	alone := fmt.Sprintf("mkdir %s/busy && { %s rmdir %[1]s/busy; }", meeting, h.Try())
	must(t, os.WriteFile(file, fmt.Appendf(nil, "applications: [{user: alice, gpus: 3, containers: 3, command: %q}]", alone), 0o644))
	output = h.want(0, []string{"-Dbobbin.pool.writable-paths=" + meeting, "-f", file})
	if strings.Count(output, "GPUs: open open open no\n") != 3 {
		t.Errorf("three containers should each have had three GPUs:\n%s", output)
	}
}

func TestTwoNodesOnAHostShareNoGPU(t *testing.T) {
	h := newHost(t)
	first := h.command("--gpus", "3", "--", "sh", "-c", "echo ready; exec sleep infinity")
	output, err := first.StdoutPipe()
	must(t, err)
	must(t, first.Start())
	defer func() {
		must(t, first.Process.Signal(syscall.SIGTERM))
		_ = first.Wait() // it says that it was interrupted
	}()
	_, err = bufio.NewReader(output).ReadString('\n')
	must(t, err)
	second := &host{GPUs: h.GPUs, t: t, plot: probe.NewPlot(t)}
	second.want(0, h.trying("--gpus", "1"), "3 of the 4 GPUs are in use by other nodes", "GPUs: no no no open\n")
}

func TestWithoutRootCUDAIsToldAndNothingIsBarred(t *testing.T) {
	h := newHost(t)
	h.account = &syscall.Credential{Uid: uint32(h.plot.LastUID), Gid: uint32(h.plot.LastUID)}
	must(t, os.Chmod(h.plot.Dir, 0o777))
	h.want(0, h.trying("--gpus", "1"), "no container is barred", "GPUs: open open open open\n", "to CUDA GPU-0\n")
}

func TestAHostWithoutGPUsSaysWhy(t *testing.T) {
	h := newHost(t)
	h.want(2, h.trying("--gpus", "all"), "gpus must be a whole number")
	must(t, os.WriteFile(h.Tool, []byte("#!/bin/sh\necho 'cannot reach the driver'; exit 9\n"), 0o755))
	h.want(1, h.trying("--gpus", "1"), "no GPU can be had", "exit status 9", "cannot reach the driver")
	h.want(0, h.trying(withPlugin), "GPUs: no no no no\n")
}
