package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
)

// The directories of an overlay's own.
const lowerDir, upperDir, workDir = "lower", "upper", "work"

// Without volatile, each container's end would sync its whole disk. The others let it rename a directory, and change a mode without a copy.
const overlayOptions = "volatile,index=off,redirect_dir=on,metacopy=on,lowerdir=" + lowerDir + ",upperdir=" + upperDir + ",workdir=" + workDir

// Overlay returns a bind that shows lower, and keeps all changes in own. That is an empty directory, which only root can reach.
func Overlay(lower Bind, own safefs.Dir, owner safefs.Owner) (Bind, error) {
	upper, err := own.EnsureOwned(upperDir, owner, 0o700)
	upper.Close()
	bind := Bind{Source: own.File(), Target: lower.Target, Writable: true, lower: &lower}
	lower.Target += "/" + lowerDir
	return bind, cmp.Or(err, own.Mkdir(lowerDir, 0o700), own.Mkdir(workDir, 0o700))
}

// merge covers an overlay's own directory, in which the lower one has been mounted.
func merge(own int) error {
	var disk unix.Statfs_t
	err := cmp.Or(unix.Fstatfs(own, &disk), unix.Fchdir(own))
	if err == nil {
		err = unix.Mount("overlay", ".", "overlay", unix.MS_NOSUID|unix.MS_NODEV|uintptr(disk.Flags&unix.ST_NOEXEC), overlayOptions)
	}
	if err != nil {
		return fmt.Errorf("mount an overlay: %w", err)
	}
	return nil
}

// TryOverlay mounts one where nobody sees it.
func TryOverlay(overlay Bind) error {
	return OnThread(func(Thread) error {
		view := View{Binds: []Bind{overlay}}
		if err := view.enter(); err != nil {
			return err
		}
		return unix.Unmount(overlay.Target, unix.MNT_DETACH)
	})
}

// NewMapping returns what lets a bind show one owner's files as another's. It is a user namespace, whose only process has ended.
func NewMapping(stored, shown safefs.Owner) (*os.File, error) {
	pid, err := syscall.ForkExec("/bin/sh", []string{"sh", "-c", ""}, &syscall.ProcAttr{Sys: &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: int(stored.UID), HostID: int(shown.UID), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: int(stored.GID), HostID: int(shown.GID), Size: 1}},
	}})
	if err != nil {
		return nil, fmt.Errorf("make a user namespace: %w", err)
	}
	defer func() { go await(pid) }() //nolint:errcheck // it only has to be reaped
	return os.Open(fmt.Sprintf("/proc/%d/ns/user", pid))
}

// Open returns the top of a mount of the bind that is attached nowhere.
func (b Bind) Open() (*os.File, error) {
	tree, err := b.clone()
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(tree), b.Source.Name()), nil
}
