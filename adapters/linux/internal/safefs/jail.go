package safefs

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// OpenJailed opens a path as a process would that has the directory as its root. So it follows links, and none leads out.
func (d Dir) OpenJailed(name string, flags int) (*os.File, error) {
	const retries = 100 // the kernel gives up on ".." while anything on the host is mounted or renamed
	for attempt := 0; ; attempt++ {
		file, err := d.open(name, flags, 0, unix.RESOLVE_IN_ROOT|unix.RESOLVE_NO_MAGICLINKS)
		if !errors.Is(err, unix.EAGAIN) || attempt == retries {
			return file, err
		}
	}
}

// AsDir takes over an open directory.
func AsDir(file *os.File) Dir { return Dir{file} }
