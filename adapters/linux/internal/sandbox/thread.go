// Package sandbox starts a process in its own view of the host, with no helper
// process in between: Linux keeps namespaces and credentials for each thread, so
// one thread is set up as the process should be, forks, and is thrown away.
package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/safefs"
)

// Go never discards the main thread, so it must never be the one that is picked.
func init() { runtime.LockOSThread() }

// Thread is an operating-system thread that ends with the function that has it.
type Thread struct{ privileged bool }

// tenantUmask is that of Hadoop's container-executor.
const tenantUmask = 0o027

// OnThread runs f on a thread of its own. Without root, the thread can change nothing about itself.
func OnThread(f func(Thread) error) error {
	result := make(chan error, 1)
	go func() {
		runtime.LockOSThread() // and never unlocked
		t := Thread{privileged: os.Geteuid() == 0}
		if t.privileged {
			if err := errors.Join(unix.Unshare(unix.CLONE_FS), unix.Setgroups(nil)); err != nil {
				result <- fmt.Errorf("set up a thread: %w", err)
				return
			}
			unix.Umask(tenantUmask)
		}
		result <- f(t)
	}()
	return <-result
}

// As runs f with no more rights to files than the owner has, so that nothing which a tenant plants can misdirect it.
func (t Thread) As(owner safefs.Owner, f func() error) error {
	if !t.privileged {
		return f()
	}
	err := setFileIdentity(owner)
	if err == nil {
		err = f()
	}
	return errors.Join(err, setFileIdentity(safefs.Owner{}))
}

// These calls report no failure, only the id before them, so each is made twice.
func setFileIdentity(owner safefs.Owner) error {
	var uid, gid int
	for range 2 {
		gid, _ = unix.SetfsgidRetGid(int(owner.GID))
		uid, _ = unix.SetfsuidRetUid(int(owner.UID))
	}
	if uint32(uid) != owner.UID || uint32(gid) != owner.GID {
		return fmt.Errorf("cannot act as uid %d and gid %d", owner.UID, owner.GID)
	}
	return nil
}

// Disown keeps the thread's children from root's session keyring and, if they are to be sealed, from gaining privileges and pinning keys.
func (t Thread) Disown(sealed bool) error {
	if !t.privileged {
		return nil
	}
	// A kernel without keys has no keyring to leave.
	if _, _, errno := unix.Syscall(unix.SYS_KEYCTL, unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0); errno != 0 && errno != unix.ENOSYS {
		return os.NewSyscallError("keyctl", errno)
	}
	if !sealed {
		return nil
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	return keepKeysRemovable()
}

// WithholdDescriptors keeps what this process inherited, beyond the standard three, from all that it starts.
func WithholdDescriptors() error {
	open, err := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
	return err
}

// Command is a process to start, in a session of its own.
type Command struct {
	Path      string
	Args, Env []string
	Dir       string
	Files     []*os.File
	// Terminal means that the first file is one, and is to be the session's.
	Terminal bool
	// These count only for root. Without Owner the process starts as root, and must drop that itself.
	Owner  *safefs.Owner
	Groups []uint32
	Cgroup *os.File
	// Join has the v1 cgroups that it is born in.
	Join []cgroup.Group
	// OwnSockets keeps it from all abstract sockets but those of its own processes, where the kernel can.
	OwnSockets bool
	View       *View
	// Root, unless nil, takes the place of View. The command is then the host's shell, and runs the root's own as a container's parent does.
	Root *Root
}

// Start starts a command. The thread is of no further use.
func (t Thread) Start(command Command) (*proc.Process, error) {
	if t.privileged {
		for _, group := range command.Join { // before the view makes them read-only
			if err := group.Join(); err != nil {
				return nil, fmt.Errorf("join a cgroup: %w", err)
			}
		}
		if command.Root != nil {
			return t.startInRoot(command)
		}
		if err := command.View.enter(); err != nil {
			return nil, err
		}
		if err := t.Disown(command.View.Sealed); err != nil {
			return nil, err
		}
	}
	return t.fork(command)
}
