package sandbox

import (
	"errors"
	"math"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// mountProc shows the container its own processes. A procfs is that of whoever mounts it, and a thread
// cannot enter a pid namespace, so a child does it. That runs no program: one would cost more than all the rest.
func (f *furnisher) mountProc(name string) error {
	point, err := f.point(name, true)
	if err != nil {
		return err
	}
	defer point.Close()
	target, kind := append([]byte(pathOf(point)), 0), []byte("proc\x00")

	var all, before unix.Sigset_t
	for i := range all.Val {
		all.Val[i] = math.MaxUint
	}
	if err := unix.PthreadSigmask(unix.SIG_SETMASK, &all, &before); err != nil {
		return err
	}
	child, errno := forkToMount(&kind[0], &target[0])
	if err := unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil); err != nil || errno != 0 {
		return errors.Join(err, os.NewSyscallError("clone", errno))
	}
	status, err := await(int(child))
	switch {
	case err != nil:
		return err
	case !status.Exited():
		return errors.New("the process that mounts it was killed")
	case status.ExitStatus() != 0:
		return unix.Errno(status.ExitStatus())
	default:
		return nil
	}
}

// forkToMount has a child exit with the call's error. Go's runtime does not come along, so
// all signals must be blocked, and the child may neither allocate nor grow its stack.
//
//go:norace
//go:nosplit
//go:noinline
func forkToMount(kind, target *byte) (child uintptr, errno syscall.Errno) {
	child, _, errno = syscall.RawSyscall6(unix.SYS_CLONE, unix.CLONE_FILES, 0, 0, 0, 0, 0)
	if child != 0 || errno != 0 {
		return child, errno
	}
	_, _, errno = syscall.RawSyscall6(unix.SYS_MOUNT, uintptr(unsafe.Pointer(kind)), uintptr(unsafe.Pointer(target)), uintptr(unsafe.Pointer(kind)),
		unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, 0, 0)
	for {
		_, _, _ = syscall.RawSyscall6(unix.SYS_EXIT_GROUP, uintptr(errno), 0, 0, 0, 0, 0)
	}
}
