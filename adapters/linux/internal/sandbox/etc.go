package sandbox

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
)

const (
	// hostMirror stands for the root in the new /etc, so that relative links out of the host's still arrive.
	hostMirror = ".host"
	hostEtc    = hostMirror + "/etc"
)

// FillEtc makes a directory fit to be a view's Etc, or brings one up to date. It gets the files, and a link to each other entry of the host's.
// A mount on a file itself would not last: the kernel drops it when the host replaces that file, as useradd does.
// An overlay would, but goes on showing every other file that the host has replaced.
func FillEtc(own safefs.Dir, files map[string][]byte) error {
	mirror, err := own.EnsureOwned(hostMirror, safefs.Owner{}, 0o755)
	if err != nil {
		return err
	}
	defer mirror.Close()
	point, err := mirror.Ensure("etc", 0o755)
	point.Close()
	top, topErr := os.ReadDir("/")
	entries, etcErr := os.ReadDir("/etc")
	if err := cmp.Or(err, topErr, etcErr); err != nil {
		return err
	}
	inRoot, inEtc := map[string]string{}, map[string]string{}
	for _, entry := range top {
		inRoot[entry.Name()] = "/" + entry.Name()
	}
	for _, entry := range entries {
		inEtc[entry.Name()] = etcTarget(entry)
	}
	delete(inRoot, "etc")
	delete(inEtc, hostMirror)
	for name, content := range files {
		delete(inEtc, name)
		err = cmp.Or(err, setFile(own, name, content))
	}
	return cmp.Or(err, setLinks(mirror, inRoot), setLinks(own, inEtc))
}

func etcTarget(entry fs.DirEntry) string {
	if entry.Type() == fs.ModeSymlink { // the name of the time zone is read from one
		if same, err := os.Readlink("/etc/" + entry.Name()); err == nil {
			return same
		}
	}
	return hostEtc + "/" + entry.Name()
}

// newName is where a replacement is made, so that a container which runs never misses the name.
const newName = ".new"

func setFile(dir safefs.Dir, name string, content []byte) error {
	if present, err := os.ReadFile(pathOf(dir.File()) + "/" + name); err == nil && bytes.Equal(present, content) {
		return nil
	}
	if err := cmp.Or(dir.Remove(newName), dir.Replace(newName, content, 0o644)); err != nil {
		return err
	}
	return dir.Rename(newName, name)
}

// setLinks leaves a directory with only these links.
func setLinks(dir safefs.Dir, targets map[string]string) error {
	names, err := dir.Names()
	for _, name := range names {
		present, notLink := dir.Readlink(name)
		if wanted := targets[name]; notLink == nil && wanted == "" {
			err = cmp.Or(err, dir.Remove(name))
		} else if notLink == nil && wanted != present {
			err = cmp.Or(err, dir.Remove(newName), dir.Symlink(wanted, newName, 0), dir.Rename(newName, name))
		}
		delete(targets, name)
	}
	for name, target := range targets {
		err = cmp.Or(err, dir.Symlink(target, name, 0))
	}
	return err
}

// coverEtc mounts one of the binds on /etc, and the host's within that.
func coverEtc(m mounter, root safefs.Dir, bind int) error {
	hosts, err := root.Pin("etc")
	if err != nil {
		return err
	}
	defer hosts.Close()
	return m.mirror(hosts, func() (*os.File, error) {
		if err := m.bind(bind, hosts); err != nil {
			return nil, err
		}
		own, err := root.Pin("etc")
		if err != nil {
			return nil, err
		}
		defer own.Close()
		if err := remount(own, unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV); err != nil {
			return nil, err
		}
		return root.Pin("etc/" + hostEtc)
	})
}
