package sandbox

import (
	"cmp"
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// newMount returns the root of a mount that is attached nowhere.
func newMount(kind string, options map[string]string) (*os.File, error) {
	setup, err := unix.Fsopen(kind, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return nil, err
	}
	defer unix.Close(setup)
	for key, value := range options {
		err = cmp.Or(err, unix.FsconfigSetString(setup, key, value))
	}
	if err := cmp.Or(err, unix.FsconfigCreate(setup)); err != nil {
		return nil, err
	}
	mount, err := unix.Fsmount(setup, unix.FSMOUNT_CLOEXEC, unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NODEV)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(mount), kind), nil
}

// inScratchNamespace runs f where nobody else sees what it mounts.
func inScratchNamespace(f func() error) error {
	return OnThread(func(Thread) error {
		if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
			return err
		}
		if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
			return err
		}
		return f()
	})
}

// ownProcesses has this spelling since Linux 5.8, with which each mount of /proc got options of its own.
const ownProcesses = "hidepid=invisible"

// HidesProcesses reports whether a sealed view shows only the processes of its own uid. It needs root.
var HidesProcesses = sync.OnceValue(func() bool {
	isHidden := true // after any other failure, a launch says what is wrong
	_ = inScratchNamespace(func() error {
		err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV, ownProcesses)
		isHidden = !errors.Is(err, unix.EINVAL) && !errors.Is(err, unix.EBUSY)
		return err
	})
	return isHidden
})
