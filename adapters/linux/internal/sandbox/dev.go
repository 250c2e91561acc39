package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// usualDevices are those that OCI's runtimes give every container.
var usualDevices = []struct {
	name         string
	major, minor uint32
}{{"null", 1, 3}, {"zero", 1, 5}, {"full", 1, 7}, {"random", 1, 8}, {"urandom", 1, 9}, {"tty", 5, 0}}

var deviceLinks = []Link{
	{"fd", "/proc/self/fd"}, {"stdin", "/proc/self/fd/0"}, {"stdout", "/proc/self/fd/1"}, {"stderr", "/proc/self/fd/2"}, {"ptmx", "pts/ptmx"},
}

// pathOf names an open file to a call that takes no descriptor.
func pathOf(file *os.File) string { return fmt.Sprint("/proc/thread-self/fd/", file.Fd()) }

// mountDev gives the container a /dev that only root can write.
func (f *furnisher) mountDev(name string) error {
	dev, err := newMount("tmpfs", map[string]string{"mode": "755"})
	if err != nil {
		return err
	}
	defer dev.Close()
	if err := unix.MountSetattr(int(dev.Fd()), "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_NODEV}); err != nil {
		return err
	}
	if err := f.moveMount(int(dev.Fd()), name, true); err != nil {
		return err
	}
	return f.fillDev(dev)
}

func (f *furnisher) fillDev(dev *os.File) error {
	fd, err := int(dev.Fd()), f.noteOwn(dev)
	defer unix.Umask(unix.Umask(0))
	for _, d := range usualDevices {
		err = cmp.Or(err, unix.Mknodat(fd, d.name, unix.S_IFCHR|0o666, int(unix.Mkdev(d.major, d.minor))))
	}
	for _, l := range deviceLinks {
		err = cmp.Or(err, unix.Symlinkat(l.Target, fd, l.Path))
	}
	for _, m := range []struct {
		name, kind, options string
		flags               uintptr
	}{{"pts", "devpts", "ptmxmode=666,mode=620", unix.MS_NOEXEC}, {"shm", "tmpfs", "mode=1777", unix.MS_NODEV}, {"mqueue", "mqueue", "", unix.MS_NODEV}} {
		err = cmp.Or(err, unix.Mkdirat(fd, m.name, 0o755))
		// What a kernel lacks, its containers do without.
		if failure := unix.Mount(m.kind, pathOf(dev)+"/"+m.name, m.kind, unix.MS_NOSUID|m.flags, m.options); !errors.Is(failure, unix.ENODEV) {
			err = cmp.Or(err, failure)
		}
	}
	return err
}
