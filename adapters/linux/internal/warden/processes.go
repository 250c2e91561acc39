package warden

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/sandbox"
)

// processes is all that one container has started.
type processes interface {
	// admit makes a command the first of them.
	admit(command *sandbox.Command) error
	members() ([]int, error)
	has(pid int) bool
	alive() (bool, error)
	kill() error
	// empty kills, and returns once none is left.
	empty(ctx context.Context) error
	// remove fails while there is one.
	remove() error
}

// outwait returns once no process is left.
func outwait(ctx context.Context, group processes) error {
	return proc.Poll(ctx, func() (bool, error) {
		for {
			pids, err := group.members()
			if len(pids) == 0 || err != nil {
				alive, failure := group.alive() // one may be half dead
				return !alive, errors.Join(err, failure)
			}
			if err := awaitProcess(ctx, pids[0], group); err != nil {
				return false, err
			}
			if group.has(pids[0]) { // it cannot be waited for
				return false, nil
			}
		}
	})
}

func awaitProcess(ctx context.Context, pid int, group processes) error {
	process, err := proc.Open(pid, group.has)
	if process == nil {
		return err
	}
	defer process.Close()
	return process.Wait(ctx)
}

// inCgroup is how root tracks them. None can leave.
type inCgroup struct{ tree, branch, parent, group cgroup.Group }

func (g inCgroup) admit(command *sandbox.Command) (err error) {
	// A node that took over a uid while this one was down may have removed the empty tree.
	if err = errors.Join(g.tree.Make(), g.parent.Make()); err == nil {
		command.Cgroup, err = g.group.Open()
	}
	return err
}

func (g inCgroup) has(pid int) bool {
	pids, _ := g.members()
	return slices.Contains(pids, pid)
}

func (g inCgroup) members() ([]int, error)         { return g.group.Members() }
func (g inCgroup) alive() (bool, error)            { return g.group.Populated() }
func (g inCgroup) kill() error                     { return g.group.Kill() }
func (g inCgroup) empty(ctx context.Context) error { return g.group.Empty(ctx) }
func (g inCgroup) remove() error                   { return g.group.Remove() }

// marked is the best that can be done without root: the processes in the shell's session, and
// those that inherited a variable. Only one that leaves the first and drops the second escapes.
type marked struct {
	variable string
	session  int // zero if an earlier warden started it
}

func (m marked) admit(command *sandbox.Command) error {
	command.Env = append(command.Env, m.variable)
	return nil
}

func (m marked) has(pid int) bool {
	if !proc.OwnedBy(uint32(os.Geteuid()))(pid) {
		return false
	}
	session, _ := unix.Getsid(pid)
	return m.session != 0 && session == m.session || bytes.Contains(proc.Read(pid, "environ"), []byte(m.variable+"\x00"))
}

func (m marked) members() ([]int, error) { return proc.Find(m.has) }

func (m marked) alive() (bool, error) {
	pids, err := m.members()
	return len(pids) > 0, err
}

func (m marked) kill() error {
	pids, err := m.members()
	return errors.Join(err, proc.Signal(pids, unix.SIGKILL, m.has))
}

func (m marked) empty(ctx context.Context) error { return proc.KillAll(ctx, m.has) }

func (m marked) remove() error {
	alive, err := m.alive()
	if alive {
		return errors.New("it still has a process")
	}
	return err
}
