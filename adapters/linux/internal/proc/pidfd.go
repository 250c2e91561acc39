package proc

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// pidfd is the kernel's own handle.
type pidfd struct{ file *os.File }

// hasPidfds tries the last of their calls to arrive, in Linux 5.4.
var hasPidfds = sync.OnceValue(func() bool {
	const notOpen = 1 << 30
	return errors.Is(unix.Waitid(unix.P_PIDFD, notOpen, new(unix.Siginfo), unix.WEXITED|unix.WNOHANG, nil), unix.EBADF)
})

func openPidfd(pid int) (handle, error) {
	if !hasPidfds() {
		return nil, unix.ENOSYS
	}
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return nil, err
	}
	_ = unix.SetNonblock(fd, true) // cannot fail on a valid descriptor; it lets Wait do without a thread
	return pidfd{os.NewFile(uintptr(fd), "pidfd")}, nil
}

func (p pidfd) Close() { _ = p.file.Close() }

func (p pidfd) Signal(signal unix.Signal) error {
	raw, err := p.file.SyscallConn()
	if err != nil {
		return err
	}
	if closed := raw.Control(func(fd uintptr) { err = unix.PidfdSendSignal(int(fd), signal, nil, 0) }); closed != nil {
		return closed
	}
	if errors.Is(err, unix.ESRCH) {
		return nil
	}
	return os.NewSyscallError("pidfd_send_signal", err)
}

func (p pidfd) Wait(ctx context.Context) error {
	raw, err := p.file.SyscallConn()
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = p.file.SetReadDeadline(time.Unix(1, 0)) })()
	err = raw.Read(func(fd uintptr) bool {
		for {
			ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
			if ready > 0 {
				_ = unix.Waitid(unix.P_PIDFD, int(fd), new(unix.Siginfo), unix.WEXITED|unix.WNOHANG, nil)
			}
			if !errors.Is(err, unix.EINTR) {
				return ready > 0
			}
		}
	})
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}
