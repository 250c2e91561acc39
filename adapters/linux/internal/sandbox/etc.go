package sandbox

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
)

const (
	// hostMirror stands for the root in the new /etc, so that relative links out of the host's still arrive.
	hostMirror = ".host"
	hostEtc    = hostMirror + "/etc"
)

// replaceInEtc covers /etc with a directory that has the files, and a link to each other entry of the host's.
// A mount on a file itself would not last: the kernel drops it when the host replaces that file, as useradd does.
// An overlay would, but goes on showing every other file that the host has replaced.
func replaceInEtc(m mounter, root safefs.Dir, files map[string][]byte) error {
	hosts, err := root.Sub("etc")
	if err != nil {
		return err
	}
	defer hosts.Close()
	err = m.mirror(hosts.File(), func() (*os.File, error) {
		if err := hide(hosts.File()); err != nil {
			return nil, err
		}
		point, err := root.Ensure("etc/"+hostEtc, 0o755)
		return point.File(), err
	})
	if err != nil {
		return err
	}
	own, err := root.Sub("etc")
	if err != nil {
		return err
	}
	defer own.Close()
	// A fork meanwhile would hold a file open for writing, and so keep the mount from becoming read-only.
	syscall.ForkLock.RLock()
	for name, content := range files {
		err = cmp.Or(err, own.Write(name, content, 0o644))
	}
	syscall.ForkLock.RUnlock()
	if err := errors.Join(err, mirrorRoot(root, own), mirrorEtc(hosts, own)); err != nil {
		return err
	}
	return remount(own.File(), unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV)
}

func mirrorRoot(root, own safefs.Dir) error {
	mirror, err := own.Sub(hostMirror)
	if err != nil {
		return err
	}
	defer mirror.Close()
	names, err := root.Names()
	for _, name := range names {
		err = cmp.Or(err, link(mirror, name, "/"+name))
	}
	return err
}

func mirrorEtc(hosts, own safefs.Dir) error {
	entries, err := hosts.File().ReadDir(0)
	for _, entry := range entries {
		target := hostEtc + "/" + entry.Name()
		if entry.Type() == fs.ModeSymlink { // the name of the time zone is read from one
			if same, err := hosts.Readlink(entry.Name()); err == nil {
				target = same
			}
		}
		err = cmp.Or(err, link(own, entry.Name(), target))
	}
	return err
}

// link yields to what has the name.
func link(dir safefs.Dir, name, target string) error {
	if err := dir.Symlink(target, name, 0); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
