// Package proc finds, signals and waits for processes without ever trusting a bare pid.
package proc

import (
	"bobbin/adapters/internal/pause"

	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// Signal signals those of the pids that, once held, still belong.
func Signal(pids []int, signal unix.Signal, belongs func(pid int) bool) error {
	var errs []error
	for _, pid := range pids {
		p, err := Open(pid, belongs)
		if p != nil {
			err = p.Signal(signal)
			p.Close()
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// Find lists the processes that match.
func Find(match func(pid int) bool) ([]int, error) {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	var pids []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil && match(pid) {
			pids = append(pids, pid)
		}
	}
	return pids, err
}

// Read returns one of a process's files, or nothing if the process has gone or is not ours to read.
func Read(pid int, name string) []byte {
	content, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name)
	return content
}

// OwnedBy matches the live processes of a uid. A zombie is not live: it holds nothing, and only its parent can remove it.
func OwnedBy(uid uint32) func(pid int) bool {
	return func(pid int) bool {
		var stat unix.Stat_t
		if unix.Stat("/proc/"+strconv.Itoa(pid), &stat) != nil || stat.Uid != uid {
			return false
		}
		status := Read(pid, "status")
		ended := bytes.Contains(status, []byte("\nState:\tZ")) || bytes.Contains(status, []byte("\nState:\tX"))
		return len(status) > 0 && (!ended || !bytes.Contains(status, []byte("\nThreads:\t1\n")))
	}
}

// RunsAs matches the processes with a real uid, also those that hide from it.
func RunsAs(uid uint32) func(pid int) bool {
	line := fmt.Appendf(nil, "\nUid:\t%d\t", uid)
	return func(pid int) bool { return bytes.Contains(Read(pid, "status"), line) }
}

// KillAll kills the processes that match, until there is none.
func KillAll(ctx context.Context, match func(pid int) bool) error {
	return Poll(ctx, func() (bool, error) {
		pids, err := Find(match)
		return len(pids) == 0, errors.Join(err, Signal(pids, unix.SIGKILL, match))
	})
}

// Poll calls done, ever less often, until it says so or fails. It is for the short time that a killed process takes to die.
func Poll(ctx context.Context, done func() (bool, error)) error {
	for wait := 200 * time.Microsecond; ; wait = min(2*wait, time.Second) {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if !pause.For(ctx, wait) {
			return context.Cause(ctx)
		}
	}
}
