// Package scripts runs the operator's scripts, for the node's health and labels.
package scripts

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"time"

	"bobbin/domain"
)

const (
	// maxOutput is how much of a script's output counts. The rest is read and dropped.
	maxOutput = 64 << 10
	// lingering is how long a daemon that a script has started may hold its output open.
	lingering = time.Second
)

// Runner is a [ports.Scripts]. Scripts run as the caller.
type Runner struct {
	// Variables are the scripts' environment. Without any, they have the caller's.
	Variables map[string]string
}

// RunScript kills a script that outlasts its time, with all of its process group.
func (r Runner) RunScript(ctx context.Context, run domain.RunScript) (domain.ScriptResult, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, run.Script.Timeout, fmt.Errorf("it timed out after %s", run.Script.Timeout))
	defer cancel()
	var output beginning
	cmd := exec.CommandContext(ctx, run.Script.Path, run.Script.Args...)
	cmd.Stdout = &output
	cmd.Dir = "/"
	cmd.WaitDelay = lingering
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	for name, value := range r.Variables {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	err := cmd.Run()
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return domain.ScriptResult{Output: string(output)}, nil
	case ctx.Err() != nil:
		return domain.ScriptResult{}, context.Cause(ctx)
	case failed:
		return domain.ScriptResult{Code: exit.ExitCode(), Output: string(output)}, nil
	default:
		return domain.ScriptResult{}, err
	}
}

type beginning []byte

func (b *beginning) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), maxOutput-len(*b))]...)
	return len(p), nil
}
