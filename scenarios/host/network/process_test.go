package network

import (
	"bobbin/scenarios/internal/lab"

	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"bobbin/scenarios/internal/probe"
)

const searchPath = "/usr/sbin:/usr/bin:/sbin:/bin"

// command prepares a program in the plot, with a bare environment.
func (s *site) command(program string, args ...string) *exec.Cmd {
	s.t.Helper()
	own, _ := os.Readlink("/proc/thread-self/ns/net")
	if hosts, _ := os.Readlink("/proc/self/ns/net"); own == hosts {
		s.t.Fatalf("%s would run in the host's network namespace", program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.Dir, []string{"PATH=" + searchPath, "TMPDIR=" + s.path("tmp"), "XTABLES_LOCKFILE=" + s.path("xtables.lock")}
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	probe.InCgroup(s.t, cmd, s.commandsCgroup())
	return cmd
}

// tool runs one of the host's programs, which must succeed, and returns its output.
func (s *site) tool(input string, argv ...string) string {
	s.t.Helper()
	cmd := s.command("/usr/bin/env", argv...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%q: %v\n%s\nIts input was:\n%s", argv, err, output, input)
	}
	return string(output)
}

// process writes to files, which its containers and its node can outlive it with.
type process struct {
	*lab.Process
	t                      *testing.T
	cmd                    *exec.Cmd
	stdoutFile, stderrFile string
}

func (s *site) start(cmd *exec.Cmd) *process {
	s.t.Helper()
	stdout, err := os.CreateTemp(s.Dir, "stdout-")
	must(s.t, err)
	defer stdout.Close()
	stderr, err := os.CreateTemp(s.Dir, "stderr-")
	must(s.t, err)
	defer stderr.Close()
	cmd.Stdout, cmd.Stderr = stdout, stderr
	return &process{Process: lab.Start(s.t, cmd), t: s.t, cmd: cmd, stdoutFile: stdout.Name(), stderrFile: stderr.Name()}
}

func (p *process) read(name string) string {
	content, err := os.ReadFile(name)
	must(p.t, err)
	return string(content)
}

func (p *process) stdout() string { return p.read(p.stdoutFile) }

func (p *process) String() string { return p.stdout() + p.read(p.stderrFile) }

// await fails at once if the process ends first.
func (p *process) await(what string, condition func() bool) {
	p.t.Helper()
	if !p.Reaches(p.t, what, condition) {
		p.t.Fatalf("it ended before %s:\n%s", what, p)
	}
}

func (p *process) awaitWords(text string, times int) {
	p.t.Helper()
	p.await(fmt.Sprintf("%d of %q", times, text), func() bool { return strings.Count(p.String(), text) >= times })
}

func (p *process) signal(signal syscall.Signal) *process {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(signal))
	return p
}

// killed is the status of a process that a signal ended.
const killed = -1

// endsWith waits for an exit status, and checks that the output has each phrase.
func (p *process) endsWith(status int, phrases ...string) *process {
	p.t.Helper()
	probe.Await(p.t, "the command to end", p.HasExited)
	if got := p.cmd.ProcessState.ExitCode(); got != status {
		p.t.Fatalf("got the status %d, want %d:\n%s", got, status, p)
	}
	for _, phrase := range phrases {
		if !strings.Contains(p.String(), phrase) {
			p.t.Errorf("want the words %q in:\n%s", phrase, p)
		}
	}
	return p
}

func (p *process) children(name string) []probe.Process {
	return probe.Process(p.cmd.Process.Pid).Children(name)
}
