package proc

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"

	"golang.org/x/sys/unix"
)

// birthmark knows a process by the time of its start, on a kernel without pidfds.
// A signal goes astray only if every pid is used up between the look at that and the next call.
type birthmark struct {
	pid     int
	born    int64 // of one that is no child
	isChild bool

	mutex  sync.Mutex
	reaped bool
}

func readBirthmark(pid int) (handle, error) {
	stat, err := readStat(pid)
	return &birthmark{pid: pid, born: stat.Born}, err
}

func (*birthmark) Close() {}

func (b *birthmark) Signal(signal unix.Signal) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.reaped {
		return nil
	}
	if !b.isChild { // whose pid is its own until it is reaped
		if ended, err := b.hasEnded(); ended || err != nil {
			return err
		}
	}
	if err := unix.Kill(b.pid, signal); !errors.Is(err, unix.ESRCH) {
		return os.NewSyscallError("kill", err)
	}
	return nil
}

func (b *birthmark) hasEnded() (bool, error) {
	stat, err := readStat(b.pid)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ESRCH) {
		return true, nil
	}
	return err == nil && (stat.Born != b.born || stat.isDead), err
}

// Wait may be a second late for a process that is no child, since nothing tells of its end.
func (b *birthmark) Wait(ctx context.Context) error {
	if !b.isChild {
		return Poll(ctx, b.hasEnded)
	}
	deaths := make(chan os.Signal, 1)
	signal.Notify(deaths, unix.SIGCHLD)
	defer signal.Stop(deaths)
	for !b.reap() {
		select {
		case <-deaths:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (b *birthmark) reap() bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if !b.reaped {
		pid, err := unix.Wait4(b.pid, nil, unix.WNOHANG, nil)
		b.reaped = pid > 0 || errors.Is(err, unix.ECHILD)
	}
	return b.reaped
}
