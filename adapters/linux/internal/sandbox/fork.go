package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/proc"
)

func (t Thread) fork(command Command) (*proc.Process, error) {
	process := syscall.ProcAttr{Dir: command.Dir, Env: command.Env, Sys: &syscall.SysProcAttr{Setsid: true, Setctty: command.Terminal}}
	for _, file := range command.Files {
		process.Files = append(process.Files, file.Fd())
	}
	defer runtime.KeepAlive(command)
	start := func() (int, error) { return syscall.ForkExec(command.Path, command.Args, &process) }
	var pid int
	var err error
	if !t.privileged {
		pid, err = start()
	} else if err = command.restrain(); err == nil {
		if owner := command.Owner; owner != nil {
			process.Sys.Credential = &syscall.Credential{Uid: owner.UID, Gid: owner.GID, Groups: command.Groups}
		}
		pid, err = startIn(command.Cgroup, process.Sys, start)
	}
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", command.Path, err)
	}
	return proc.Child(pid), nil
}

// startIn has the child in a v2 cgroup before the first instruction of its program. Since Linux 5.7 it can be born there.
func startIn(group *os.File, attributes *syscall.SysProcAttr, start func() (int, error)) (int, error) {
	attributes.UseCgroupFD, attributes.CgroupFD = true, int(group.Fd())
	pid, err := start()
	if !errors.Is(err, unix.ENOSYS) && !errors.Is(err, unix.E2BIG) {
		return pid, err
	}
	// A traced child stops once it has loaded its program. If its tracer dies first, so does it.
	attributes.UseCgroupFD, attributes.Ptrace = false, true
	if pid, err = start(); err != nil {
		return 0, err
	}
	if status, err := await(pid); err != nil || !status.Stopped() {
		return 0, cmp.Or(err, errors.New("it was killed at once"))
	}
	moved := make(chan error) // by another thread, since this one may write to no cgroup
	go func() { moved <- cgroup.Group(group.Name()).Set("cgroup.procs", strconv.Itoa(pid)) }()
	if err = <-moved; err == nil {
		err = os.NewSyscallError("ptrace", unix.PtraceDetach(pid))
	}
	if err != nil {
		_ = unix.Kill(pid, unix.SIGKILL)
		_, _ = await(pid)
	}
	return pid, err
}

// await returns once a child has ended, or has stopped for its tracer.
func await(pid int) (status unix.WaitStatus, err error) {
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		_, err = unix.Wait4(pid, &status, unix.WALL, nil)
	}
	return status, err
}
