package proc

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Process is a handle that stays on its process when the pid is reused.
type Process struct {
	PID int
	handle
}

type handle interface {
	// Signal succeeds if the process has ended.
	Signal(signal unix.Signal) error
	// Wait returns once the process has ended, and reaps it if it is a child.
	Wait(ctx context.Context) error
	// Close releases the handle.
	Close()
}

// Child returns a process that the caller has started, and not reaped.
func Child(pid int) *Process {
	if h, err := openPidfd(pid); err == nil {
		return &Process{PID: pid, handle: h}
	}
	return &Process{PID: pid, handle: &birthmark{pid: pid, isChild: true}}
}

// Open returns nil unless there is such a process and, once it is held, belongs says that it is the one meant.
func Open(pid int, belongs func(pid int) bool) (*Process, error) {
	h, err := openPidfd(pid)
	if errors.Is(err, unix.ENOSYS) {
		h, err = readBirthmark(pid)
	}
	if errors.Is(err, unix.ESRCH) || errors.Is(err, unix.EINVAL) || errors.Is(err, unix.ENOENT) { // gone, or a thread
		return nil, nil
	} else if err != nil {
		return nil, os.NewSyscallError("pidfd_open", err)
	}
	if !belongs(pid) {
		h.Close()
		return nil, nil
	}
	return &Process{PID: pid, handle: h}, nil
}
