package safefs

import (
	"os"

	"golang.org/x/sys/unix"
)

// Vacant returns a directory that has a path, holds nothing and can get nothing. It is made in scratch, and removed at once.
func Vacant(path string, scratch Dir) (Dir, error) {
	const name = "vacant"
	made, err := scratch.Ensure(name, 0o700)
	if err != nil {
		return Dir{}, err
	}
	defer made.Close()
	if err := unix.Unlinkat(scratch.fd(), name, unix.AT_REMOVEDIR); err != nil {
		return Dir{}, scratch.wrap("remove", name, err)
	}
	fd, err := unix.FcntlInt(made.file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return Dir{}, made.wrap("duplicate", "", err)
	}
	return Dir{os.NewFile(uintptr(fd), path)}, nil
}

// Become makes d, and every copy of it, stand for another directory. Calls in flight reach the one or the other.
func (d Dir) Become(other Dir) error {
	return d.wrap("replace", "", unix.Dup3(other.fd(), d.fd(), unix.O_CLOEXEC))
}
