package linuxtest

import (
	"os"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

// Freeze makes a file immutable, so that not even root can remove it, until thaw or the test's end.
func Freeze(t *testing.T, name string) (thaw func()) {
	t.Helper()
	NeedRoot(t)
	const immutable = 0x10
	file, err := os.Open(name)
	Must(t, err)
	flags, err := unix.IoctlGetUint32(int(file.Fd()), unix.FS_IOC_GETFLAGS)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(file.Fd()), unix.FS_IOC_SETFLAGS, int(flags|immutable))
	}
	if err != nil {
		file.Close()
		t.Skipf("the file system of temporary files has no immutable ones: %v", err)
	}
	thaw = sync.OnceFunc(func() {
		defer file.Close()
		Must(t, unix.IoctlSetPointerInt(int(file.Fd()), unix.FS_IOC_SETFLAGS, int(flags)))
	})
	t.Cleanup(thaw)
	return thaw
}
