package cli

import (
	"bobbin/scenarios/internal/lab"

	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"bobbin/scenarios/internal/probe"
)

// process is a command that a test has started.
type process struct {
	*lab.Process
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr transcript
}

type transcript struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (s *transcript) Write(data []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.text.Write(data)
}

func (s *transcript) String() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.text.String()
}

// start records each output that the command has no other place for.
func (h *host) start(cmd *exec.Cmd) *process {
	h.t.Helper()
	p := &process{t: h.t, cmd: cmd}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.stderr
	}
	cmd.WaitDelay = time.Minute
	p.Process = lab.Start(h.t, cmd)
	h.t.Cleanup(func() {
		if !p.HasExited() {
			h.t.Errorf("%q still runs; its error output:\n%s", cmd.Args, &p.stderr)
			_ = cmd.Process.Kill()
		}
	})
	return p
}

func (p *process) id() probe.Process { return probe.Process(p.cmd.Process.Pid) }

// await fails at once if the process ends first.
func (p *process) await(what string, condition func() bool) {
	p.t.Helper()
	if !p.Reaches(p.t, what, condition) {
		p.t.Fatalf("it ended before %s: %s", what, p.wait())
	}
}

func (p *process) awaitOutput(text string) {
	p.t.Helper()
	p.await(text, func() bool { return strings.Contains(p.stdout.String()+p.stderr.String(), text) })
}

func (p *process) awaitStderr(text string) {
	p.t.Helper()
	p.await(fmt.Sprintf("the words %q", text), func() bool { return strings.Contains(p.stderr.String(), text) })
}

func (p *process) awaitFirstLine() string {
	p.t.Helper()
	p.await("a line of output", func() bool { return strings.Contains(p.stdout.String(), "\n") })
	line, _, _ := strings.Cut(p.stdout.String(), "\n")
	return line
}

// pause is shell code that prints the working directory as its first line, and waits for [process.resume].
const pause = `pwd; until [ -e resume ]; do sleep 0.05; done; `

func (p *process) resume() {
	p.t.Helper()
	must(p.t, os.WriteFile(filepath.Join(p.awaitFirstLine(), "resume"), nil, 0o644))
}

func (p *process) signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// signalGroup does what a terminal does.
func (p *process) signalGroup(signal syscall.Signal) {
	if !p.HasExited() {
		_ = syscall.Kill(-p.cmd.Process.Pid, signal)
	}
}

func (p *process) wait() result {
	p.t.Helper()
	probe.Await(p.t, "the command to end", p.HasExited)
	r := result{t: p.t, status: p.cmd.ProcessState.ExitCode(), stdout: p.stdout.String(), stderr: p.stderr.String()}
	if status := p.cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		r.status = killedBy(status.Signal())
	}
	return r
}

// killedBy is the status of a process that did not catch a signal.
func killedBy(signal syscall.Signal) int { return -int(signal) }

type result struct {
	t              *testing.T
	status         int
	stdout, stderr string
}

func (r result) String() string {
	return fmt.Sprintf("status %d\nstdout: %.2000s\nstderr: %.2000s", r.status, r.stdout, r.stderr)
}

func (r result) want(status int, stdout string) result {
	r.t.Helper()
	if r.status != status || r.stdout != stdout {
		r.t.Errorf("want status %d and the output %.2000q, got %s", status, stdout, r)
	}
	return r
}

func (r result) wantStatus(status int) result {
	r.t.Helper()
	if r.status != status {
		r.t.Errorf("want status %d, got %s", status, r)
	}
	return r
}

// matching checks for success, and that the output matches each pattern.
func (r result) matching(patterns ...string) {
	r.t.Helper()
	for _, pattern := range patterns {
		if r.status != 0 || !regexp.MustCompile(pattern).MatchString(r.stdout) {
			r.t.Errorf("want success and a match for %q, got %s", pattern, r)
		}
	}
}

// saying checks that the error output has each phrase.
func (r result) saying(phrases ...string) {
	r.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(r.stderr, phrase) {
			r.t.Errorf("want the words %q, got %s", phrase, r)
		}
	}
}
