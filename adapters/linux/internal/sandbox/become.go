package sandbox

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
)

// Become gives up root for good, in all threads. Other processes of the new uid
// cannot trace this one or open its descriptors. Without root it does nothing.
func Become(owner safefs.Owner, groups ...int) error {
	if os.Geteuid() != 0 {
		return nil
	}
	if owner.UID == 0 {
		return errors.New("this process must not stay root")
	}
	err := errors.Join(syscall.Setgroups(groups), syscall.Setgid(int(owner.GID)))
	if err == nil {
		err = errors.Join(syscall.Setuid(int(owner.UID)), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
	}
	if err != nil {
		return fmt.Errorf("become uid %d: %w", owner.UID, err)
	}
	return nil
}
