package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain/isolation"
)

// classic needs only mount(2), which changes one mount at a time.
type classic struct {
	binds   []Bind
	sources []*os.File // in the new namespace
	bound   []Bind     // in the order of their mounts
	hosts   map[int]bool
	sealed  bool
}

func (c *classic) enter(binds []Bind, namespaces int, propagation uint64, sealed bool) error {
	c.binds, c.sealed, c.hosts = binds, sealed, map[int]bool{}
	if err := unshare(namespaces); err != nil {
		return err
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|uintptr(propagation), ""); err != nil {
		return fmt.Errorf("isolate the host's mounts: %w", err)
	}
	for _, bind := range binds {
		source, err := pinAgain(bind.Source)
		if err != nil {
			return fmt.Errorf("bind %s: %w", bind.Source.Name(), err)
		}
		c.sources = append(c.sources, source)
	}
	mounts, err := mountinfo.GetMounts(nil)
	for _, mount := range mounts {
		c.hosts[mount.ID] = true
	}
	return err
}

// pinAgain finds a file in the thread's own namespace, since mount takes none of another's.
func pinAgain(file *os.File) (*os.File, error) {
	name, err := os.Readlink(pathOf(file))
	if err != nil {
		return nil, err
	}
	again, err := safefs.PinReal(name)
	if err != nil {
		return nil, err
	}
	was, wasErr := file.Stat()
	is, isErr := again.Stat()
	if wasErr != nil || isErr != nil || !os.SameFile(was, is) {
		again.Close()
		return nil, errors.Join(wasErr, isErr, errors.New("it has been replaced"))
	}
	return again, nil
}

func (c *classic) bind(index int, point *os.File) error {
	c.bound = append(c.bound, c.binds[index])
	return unix.Mount(pathOf(c.sources[index]), pathOf(point), "", unix.MS_BIND|unix.MS_REC, "")
}

// settle comes after the binds, so that they begin with the host's own flags.
func (c *classic) settle() error {
	mounts, err := mountinfo.GetMounts(nil)
	if err != nil {
		return err
	}
	for _, mount := range mounts {
		if flags, frozen := c.wanted(mount); flags != 0 {
			if err := addFlags(mount, flags, frozen); err != nil {
				return fmt.Errorf("restrict the mount at %s: %w", mount.Mountpoint, err)
			}
		}
	}
	return nil
}

func (c *classic) wanted(mount *mountinfo.Info) (flags uintptr, frozen bool) {
	if c.hosts[mount.ID] {
		if c.sealed {
			flags = unix.MS_RDONLY | unix.MS_NOSUID
		}
		return flags, false
	}
	for _, bind := range c.bound { // the last is the innermost
		if isolation.Within(mount.Mountpoint, bind.Target) {
			flags, frozen = bind.flags(), bind.Frozen
		}
	}
	return flags, frozen
}

// keptFlags are those that a remount clears unless it names them.
var keptFlags = map[string]uintptr{"ro": unix.MS_RDONLY, "nosuid": unix.MS_NOSUID, "nodev": unix.MS_NODEV, "noexec": unix.MS_NOEXEC, "nosymfollow": unix.MS_NOSYMFOLLOW}

// addFlags leaves alone a mount to which no path leads.
func addFlags(mount *mountinfo.Info, flags uintptr, frozen bool) error {
	top, err := safefs.PinReal(mount.Mountpoint)
	if safefs.Missing(err) || errors.Is(err, fs.ErrPermission) {
		return nil
	} else if err != nil {
		return err
	}
	defer top.Close()
	if id, err := safefs.MountOf(int(top.Fd())); err != nil || id != mount.ID {
		return err
	}
	for option := range strings.SplitSeq(mount.Options, ",") {
		flags |= keptFlags[option]
	}
	if frozen {
		err = unix.Mount("", pathOf(top), "", unix.MS_PRIVATE, "")
	}
	return errors.Join(err, remount(top, flags))
}

func remount(top *os.File, flags uintptr) error {
	return unix.Mount("", pathOf(top), "", unix.MS_REMOUNT|unix.MS_BIND|flags, "")
}

func (*classic) mirror(dir *os.File, cover func() (*os.File, error)) error {
	point, err := cover()
	if err != nil {
		return err
	}
	defer point.Close()
	if err := unix.Mount(pathOf(dir), pathOf(point), "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return err
	}
	return unix.Unmount(point.Name(), unix.MNT_DETACH) // the cover has come along
}

func (c *classic) close() {
	for _, source := range c.sources {
		source.Close()
	}
}
