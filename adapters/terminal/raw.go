package terminal

import (
	"os"

	"golang.org/x/sys/unix"
)

// MakeRaw has a terminal pass on every key as it is pressed, and every byte as it is written.
func MakeRaw(file *os.File) (restore func(), _ error) {
	fd := int(file.Fd())
	before, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	if err != nil {
		return nil, os.NewSyscallError("tcgetattr", err)
	}
	raw := *before
	raw.Iflag &^= unix.IGNBRK | unix.BRKINT | unix.PARMRK | unix.ISTRIP | unix.INLCR | unix.IGNCR | unix.ICRNL | unix.IXON
	raw.Oflag &^= unix.OPOST
	raw.Lflag &^= unix.ECHO | unix.ECHONL | unix.ICANON | unix.ISIG | unix.IEXTEN
	raw.Cc[unix.VMIN], raw.Cc[unix.VTIME] = 1, 0
	restore = func() { _ = unix.IoctlSetTermios(fd, unix.TCSETS, before) } // which fails only if it has hung up
	return restore, os.NewSyscallError("tcsetattr", unix.IoctlSetTermios(fd, unix.TCSETS, &raw))
}
