package safefs

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// openBeneath is openat2, which came with Linux 5.6. Without it, the name is walked.
func openBeneath(dir int, name string, how unix.OpenHow) (int, error) {
	fd, err := unix.Openat2(dir, name, &how)
	if errors.Is(err, unix.ENOSYS) && how.Resolve&beneath == beneath {
		return walk(dir, name, how)
	}
	return fd, err
}

// walk opens one part of a name at a time, and follows no link. It is stricter than the kernel only in refusing every "..".
func walk(top int, name string, how unix.OpenHow) (int, error) {
	parts := slices.DeleteFunc(strings.Split(name, "/"), func(part string) bool { return part == "" })
	switch {
	case name == "":
		return -1, unix.ENOENT
	case name[0] == '/' || slices.Contains(parts, ".."):
		return -1, unix.EXDEV
	case strings.HasSuffix(name, "/"):
		how.Flags |= unix.O_DIRECTORY
	}
	step := openChild
	if how.Resolve&unix.RESOLVE_NO_XDEV != 0 {
		step = openChildOnMount
	}
	dir, last := top, len(parts)-1
	for _, part := range parts[:last] {
		next, err := step(dir, part, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if dir != top {
			_ = unix.Close(dir)
		}
		if dir = next; err != nil {
			return -1, err
		}
	}
	if dir != top {
		defer unix.Close(dir)
	}
	return step(dir, parts[last], int(how.Flags), uint32(how.Mode))
}

// openChild fails for a link with ELOOP, whatever the flags.
func openChild(dir int, name string, flags int, mode uint32) (int, error) {
	fd, err := unix.Openat(dir, name, flags|unix.O_NOFOLLOW, mode)
	switch {
	case errors.Is(err, unix.ENOTDIR) && isLink(dir, name):
		return -1, unix.ELOOP
	case err == nil && flags&(unix.O_PATH|unix.O_NOFOLLOW) == unix.O_PATH && isLink(fd, ""):
		_ = unix.Close(fd)
		return -1, unix.ELOOP
	default:
		return fd, err
	}
}

// isLink asks nothing of the file system of what is none, as a stat would. That may hang.
func isLink(dir int, name string) bool {
	_, err := unix.Readlinkat(dir, name, make([]byte, 1))
	return err == nil
}

// openChildOnMount looks before it opens, since opening a file of another mount could hang.
func openChildOnMount(dir int, name string, flags int, _ uint32) (int, error) {
	pinned, err := unix.Openat(dir, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(pinned)
	outer, outerErr := MountOf(dir)
	inner, innerErr := MountOf(pinned)
	if err := errors.Join(outerErr, innerErr); err != nil {
		return -1, err
	} else if inner != outer {
		return -1, unix.EXDEV
	}
	if isLink(pinned, "") {
		return -1, unix.ELOOP
	}
	return unix.Open(fmt.Sprint("/proc/thread-self/fd/", pinned), flags, 0)
}

// MountOf returns the id of a descriptor's mount, and asks nothing of its file system.
func MountOf(fd int) (int, error) {
	info, err := os.ReadFile(fmt.Sprint("/proc/thread-self/fdinfo/", fd))
	if err != nil {
		return 0, err
	}
	_, rest, _ := bytes.Cut(info, []byte("mnt_id:\t"))
	id, _, _ := bytes.Cut(rest, []byte("\n"))
	return strconv.Atoi(string(id))
}
