package sandbox

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/proc"
)

// Visit is a guest that has started.
type Visit struct {
	// With a terminal, Input and Output are its other side, and Errors is nil.
	Input, Output, Errors *os.File
	process               *proc.Process
}

// connect returns the guest's three files.
func (v *Visit) connect(terminal *unix.Winsize) ([]*os.File, error) {
	if terminal != nil {
		theirs, err := v.openTerminal(terminal)
		if err != nil {
			return nil, fmt.Errorf("open a terminal in the container: %w", err)
		}
		return []*os.File{theirs, theirs, theirs}, nil
	}
	theirs, failures := make([]*os.File, 3), make([]error, 3)
	theirs[0], v.Input, failures[0] = os.Pipe()
	v.Output, theirs[1], failures[1] = os.Pipe()
	v.Errors, theirs[2], failures[2] = os.Pipe()
	return theirs, errors.Join(failures...)
}

func (v *Visit) openTerminal(size *unix.Winsize) (*os.File, error) {
	const flags = unix.O_RDWR | unix.O_NOCTTY | unix.O_CLOEXEC
	ours, err := unix.Open("/dev/ptmx", flags|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	v.Input = os.NewFile(uintptr(ours), "terminal")
	v.Output = v.Input
	if err := errors.Join(unix.IoctlSetPointerInt(ours, unix.TIOCSPTLCK, 0), v.Resize(size)); err != nil {
		return nil, err
	}
	theirs, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(ours), unix.TIOCGPTPEER, flags)
	if errno != 0 {
		return nil, errno
	}
	return os.NewFile(theirs, "terminal"), nil
}

// Resize is for a guest with a terminal.
func (v *Visit) Resize(size *unix.Winsize) error {
	return unix.IoctlSetWinsize(int(v.Input.Fd()), unix.TIOCSWINSZ, size)
}

// Signal reaches the guest's process group. It must not follow [Visit.Wait].
func (v *Visit) Signal(signal unix.Signal) { _ = unix.Kill(-v.process.PID, signal) }

// Ended is closed once the guest has ended. Its pid stays its own until [Visit.Wait].
func (v *Visit) Ended() <-chan struct{} {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for errors.Is(unix.Waitid(unix.P_PID, v.process.PID, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
			continue
		}
	}()
	return ended
}

// Wait returns the status as a shell gives it.
func (v *Visit) Wait() (int, error) {
	defer v.process.Close()
	status, err := await(v.process.PID)
	if status.Signaled() {
		return 128 + int(status.Signal()), err
	}
	return status.ExitStatus(), err
}
