package sandbox

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// mounter makes a view's binds, in one of two ways. Its methods are called in this order.
type mounter interface {
	// enter moves the thread into new namespaces, with the binds' sources in hand. Sealed makes the host's mounts read-only.
	enter(binds []Bind, namespaces int, propagation uint64, sealed bool) error
	// bind mounts one of those, outer ones first.
	bind(index int, point *os.File) error
	// settle returns once each mount has its flags.
	settle() error
	// mirror shows a directory, with its mounts, at the point that cover returns once it has covered it.
	mirror(dir *os.File, cover func() (point *os.File, err error)) error
	close()
}

// CanDetach reports whether the kernel has mount_setattr, which came with Linux 5.12, after the other calls for detached mounts.
var CanDetach = sync.OnceValue(func() bool {
	return !errors.Is(unix.MountSetattr(-1, "", 0, &unix.MountAttr{}), unix.ENOSYS)
})

func newMounter() mounter {
	if CanDetach() {
		return &detached{}
	}
	return &classic{}
}

func unshare(namespaces int) error {
	if err := unix.Unshare(namespaces); err != nil {
		return fmt.Errorf("make namespaces, which needs CAP_SYS_ADMIN: %w", err)
	}
	return nil
}

// detached gives a whole tree its flags in one call, however many mounts the host has.
type detached struct{ trees []int }

func (d *detached) enter(binds []Bind, namespaces int, propagation uint64, sealed bool) error {
	for _, bind := range binds { // first, since it works only in the namespace that they were opened in
		tree, err := bind.clone()
		if err != nil {
			return err
		}
		d.trees = append(d.trees, tree)
	}
	if err := unshare(namespaces); err != nil {
		return err
	}
	attributes := unix.MountAttr{Propagation: propagation}
	if sealed {
		attributes.Attr_set = unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID
	}
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &attributes); err != nil {
		return fmt.Errorf("isolate the host's mounts: %w", err)
	}
	return nil
}

func (d *detached) bind(index int, point *os.File) error { return attach(d.trees[index], point) }

func (*detached) settle() error { return nil }

func (*detached) mirror(dir *os.File, cover func() (*os.File, error)) error {
	tree, err := cloneTree(dir)
	if err != nil {
		return err
	}
	defer unix.Close(tree)
	point, err := cover()
	if err != nil {
		return err
	}
	defer point.Close()
	return attach(tree, point)
}

func (d *detached) close() {
	for _, tree := range d.trees {
		_ = unix.Close(tree)
	}
}

func cloneTree(top *os.File) (int, error) {
	return unix.OpenTree(int(top.Fd()), "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE|unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
}

func attach(tree int, point *os.File) error {
	return unix.MoveMount(tree, "", int(point.Fd()), "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

// clone returns a mount of the source that is attached nowhere, or -1.
func (b Bind) clone() (int, error) {
	// A clone is its original's peer, so what is mounted on it would appear on the host.
	attributes := unix.MountAttr{Propagation: unix.MS_SLAVE, Attr_set: uint64(b.flags())}
	if b.Frozen {
		attributes.Propagation = unix.MS_PRIVATE
	}
	if b.Mapping != nil {
		attributes.Attr_set |= unix.MOUNT_ATTR_IDMAP
		attributes.Userns_fd = uint64(b.Mapping.Fd())
	}
	tree, err := cloneTree(b.Source)
	if err != nil {
		return -1, fmt.Errorf("bind %s: %w", b.Source.Name(), err)
	}
	if err := unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &attributes); err != nil {
		_ = unix.Close(tree)
		return -1, fmt.Errorf("bind %s: %w", b.Source.Name(), err)
	}
	return tree, nil
}

// flags returns what it adds to its source's. These three have the same values for mount and for mount_setattr.
func (b Bind) flags() uintptr {
	flags := uintptr(unix.MS_NOSUID)
	if !b.Writable {
		flags |= unix.MS_RDONLY
	}
	if !b.Devices {
		flags |= unix.MS_NODEV
	}
	return flags
}
