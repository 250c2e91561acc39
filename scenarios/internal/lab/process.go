package lab

import (
	"testing"

	"bobbin/scenarios/internal/probe"

	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

const stopPatience = 30 * time.Second

// Process is a command that has been started.
type Process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	err    error // from Wait; set before exited is closed
}

// Start starts a command on the caller's thread, and so in that thread's namespaces.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	go p.wait()
	return p
}

func (p *Process) wait() {
	p.err = p.cmd.Wait()
	close(p.exited)
}

// startProcess starts cmd with its output appended to logPath. If this process dies first, the
// child gets orphanSignal.
func startProcess(cmd *exec.Cmd, logPath string, orphanSignal syscall.Signal) (*Process, error) {
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	// Its own process group keeps a terminal's Ctrl-C from it, so the lab can stop things in order.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: orphanSignal}

	p := &Process{cmd: cmd, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Pdeathsig fires when the forking thread ends, so keep that thread for the child's lifetime.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.wait()
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// HasExited is true once the command's ProcessState can be read.
func (p *Process) HasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Reaches waits for a condition, and reports false if the process ends first.
func (p *Process) Reaches(t testing.TB, what string, condition func() bool) bool {
	t.Helper()
	probe.Await(t, what, func() bool { return p.HasExited() || condition() })
	return !p.HasExited() || condition()
}

// stop ends the process with SIGTERM. It fails if SIGKILL was needed.
func (p *Process) stop() error {
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	return p.awaitExit("SIGTERM")
}

func (p *Process) awaitExit(after string) error {
	select {
	case <-p.exited:
		return nil
	case <-time.After(stopPatience):
		return errors.Join(fmt.Errorf("killed, because it still ran %v after %s", stopPatience, after), p.kill())
	}
}

func (p *Process) kill() error {
	err := p.cmd.Process.Kill()
	<-p.exited
	if errors.Is(err, os.ErrProcessDone) { // as a warden is, soon after its node was killed
		return nil
	}
	return err
}

// runToEnd runs cmd and puts its output in any error.
func runToEnd(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, output)
	}
	return nil
}
