// Package gpu finds a host's GPUs and reads their gauges, by asking nvidia-smi. It changes nothing about them.
package gpu

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	toolName = "nvidia-smi"
	// maxOutput leaves room for the long list of clocks that each GPU has.
	maxOutput = 16 << 20
	// lingering is how long a child of the tool may hold its output open.
	lingering = time.Second
)

var usualDirs = []string{"/usr/bin", "/bin", "/usr/local/nvidia/bin"}

// Find returns the path of nvidia-smi: the one given, that in the directory given or, if nothing is there, one in a usual place.
func Find(given string) (string, error) {
	dirs := usualDirs
	if info, err := os.Stat(given); err == nil && info.IsDir() {
		dirs = []string{given}
	} else if err == nil {
		return filepath.Abs(given)
	}
	for _, dir := range dirs {
		if _, err := os.Stat(filepath.Join(dir, toolName)); err == nil {
			return filepath.Abs(filepath.Join(dir, toolName))
		}
	}
	return "", fmt.Errorf("there is no %s in %s", toolName, strings.Join(dirs, ", "))
}

// Tool is nvidia-smi.
type Tool struct {
	Path    string
	Timeout time.Duration
	// MaxErrors is how many failures in a row make a [Monitor] ask only seldom. A negative one is no limit.
	MaxErrors int
}

// Ask runs the tool, as the caller unless it is given an account. It returns in time even if a hung driver keeps the tool from dying.
func (t Tool) Ask(as *syscall.Credential) (Report, error) {
	type answer struct {
		report Report
		err    error
	}
	answers := make(chan answer, 1)
	go func() {
		report, err := t.run(as)
		answers <- answer{report, err}
	}()
	select {
	case a := <-answers:
		return a.report, a.err
	case <-time.After(t.Timeout + lingering):
		return Report{}, t.tooSlow()
	}
}

func (t Tool) tooSlow() error { return fmt.Errorf("%s gave no answer within %s", t.Path, t.Timeout) }

// run returns only once the tool has ended.
func (t Tool) run(as *syscall.Credential) (Report, error) {
	ctx, cancel := context.WithTimeout(context.Background(), t.Timeout)
	defer cancel()
	var output bounded
	cmd := exec.CommandContext(ctx, t.Path, "-x", "-q")
	cmd.Stdout, cmd.Dir, cmd.WaitDelay = &output, "/", lingering
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: as}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	var complaints bounded
	cmd.Stderr = &complaints
	err := cmd.Run()
	switch {
	case ctx.Err() != nil:
		return Report{}, t.tooSlow()
	case output.overflowed:
		return Report{}, fmt.Errorf("%s: %w", t.Path, errTooMuch)
	case err != nil: // it explains itself on either stream
		said := bytes.TrimSpace(append(complaints.content, output.content...))
		return Report{}, fmt.Errorf("%s failed with %w, and said %.300q", t.Path, err, said)
	}
	report, err := parse(output.content)
	if err != nil {
		return Report{}, fmt.Errorf("%s: %w", t.Path, err)
	}
	return report, nil
}

var errTooMuch = fmt.Errorf("it prints more than %d MiB", maxOutput>>20)

type bounded struct {
	content    []byte
	overflowed bool
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.overflowed = len(b.content)+len(p) > maxOutput; b.overflowed {
		return 0, errTooMuch
	}
	b.content = append(b.content, p...)
	return len(p), nil
}
