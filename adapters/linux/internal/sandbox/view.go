package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain/isolation"
)

// View is how a process sees the file system. No path in it may lead through a link.
type View struct {
	isolation.Seals
	// Hidden directories look empty, but for the binds beneath them.
	Hidden []string
	Binds  []Bind
	// Etc has the content of files that take the place of the host's in /etc, by name.
	Etc map[string][]byte
}

// Bind shows a file or directory at a path. The source is open, so nobody can swap it.
type Bind struct {
	Source   *os.File
	Target   string
	Writable bool
	// Frozen keeps out what the host mounts beneath it later.
	Frozen bool
	// Blank means that the source is empty, and mount points may be made in it.
	Blank bool
	// Devices lets the device nodes in it be opened.
	Devices bool
}

// SharedMemory is new for each sealed process.
const SharedMemory = "/dev/shm"

// layer is one mount: a bind, or a tmpfs that hides.
type layer struct {
	target string
	tree   int // a detached mount, or -1 to hide
	blank  bool
}

// enter moves the calling thread into the view.
func (v *View) enter() error {
	layers, err := v.detach()
	defer func() {
		for _, l := range layers {
			if l.tree >= 0 {
				_ = unix.Close(l.tree)
			}
		}
	}()
	if err != nil {
		return err
	}
	if err := v.unshare(); err != nil {
		return err
	}
	root, err := safefs.Open("/")
	if err != nil {
		return err
	}
	defer root.Close()
	unix.Umask(0o022) // for the mount points
	defer unix.Umask(tenantUmask)
	for i, l := range layers {
		if err := l.mount(root, layers[:i], v.Sealed && isolation.Within(l.target, SharedMemory)); err != nil {
			return fmt.Errorf("mount %s: %w", l.target, err)
		}
	}
	if len(v.Etc) == 0 {
		return nil
	}
	if err := replaceInEtc(root, v.Etc); err != nil {
		return fmt.Errorf("give the container its own /etc: %w", err)
	}
	return nil
}

// restrain comes after enter, since the thread can then mount nothing.
func (v *View) restrain() error {
	if v.Guarded && ShowsLaterMounts() {
		return v.guardWrites()
	}
	return nil
}

// detach clones the sources, which works only in the namespace that they were opened in. Outer layers come first.
func (v *View) detach() ([]layer, error) {
	var layers []layer
	for _, dir := range v.Hidden {
		layers = append(layers, layer{target: dir, tree: -1, blank: true})
	}
	for _, bind := range v.Binds {
		tree, err := bind.clone()
		if err != nil {
			return layers, err
		}
		layers = append(layers, layer{target: bind.Target, tree: tree, blank: bind.Blank})
	}
	slices.SortStableFunc(layers, func(a, b layer) int { return len(a.target) - len(b.target) })
	return layers, nil
}

// clone returns a mount of the source that is attached nowhere, or -1.
func (b Bind) clone() (int, error) {
	// A clone is its original's peer, so what is mounted on it would appear on the host.
	attributes := unix.MountAttr{Propagation: unix.MS_SLAVE, Attr_set: unix.MOUNT_ATTR_NOSUID}
	if b.Frozen {
		attributes.Propagation = unix.MS_PRIVATE
	}
	if !b.Writable {
		attributes.Attr_set |= unix.MOUNT_ATTR_RDONLY
	}
	if !b.Devices {
		attributes.Attr_set |= unix.MOUNT_ATTR_NODEV
	}
	tree, err := unix.OpenTree(int(b.Source.Fd()), "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE|unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
	if err != nil {
		return -1, fmt.Errorf("bind %s: %w", b.Source.Name(), err)
	}
	if err := unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &attributes); err != nil {
		_ = unix.Close(tree)
		return -1, fmt.Errorf("bind %s: %w", b.Source.Name(), err)
	}
	return tree, nil
}

func (v *View) unshare() error {
	flags := unix.CLONE_NEWNS
	// On a systemd host the root is shared, and mounts would leak back through it.
	attributes := unix.MountAttr{Propagation: unix.MS_SLAVE}
	if v.Frozen || v.Guarded && !ShowsLaterMounts() {
		attributes.Propagation = unix.MS_PRIVATE
	}
	if v.Sealed {
		flags |= unix.CLONE_NEWIPC
		attributes.Attr_set = unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID
	}
	if err := unix.Unshare(flags); err != nil {
		return fmt.Errorf("make namespaces, which needs CAP_SYS_ADMIN: %w", err)
	}
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &attributes); err != nil {
		return fmt.Errorf("isolate the host's mounts: %w", err)
	}
	if !v.Sealed {
		return nil
	}
	for _, m := range []struct{ kind, target, options string }{
		{"proc", "/proc", "hidepid=invisible"}, {"tmpfs", SharedMemory, "mode=1777"}, {"mqueue", "/dev/mqueue", ""},
	} {
		// What a host lacks needs no replacing.
		if err := unix.Mount(m.kind, m.target, m.kind, unix.MS_NOSUID|unix.MS_NODEV, m.options); err != nil && !os.IsNotExist(err) {
			return fmt.Errorf("mount %s: %w", m.target, err)
		}
	}
	return nil
}

// mount makes the mount point if it lies in a blank, as the earlier layers or else inBlank say.
// It follows no link, with which the owner of a directory on the way could have /etc covered.
func (l layer) mount(root safefs.Dir, earlier []layer, inBlank bool) error {
	for _, outer := range earlier {
		if isolation.Within(l.target, outer.target) {
			inBlank = outer.blank
		}
	}
	name := strings.TrimPrefix(l.target, "/")
	if inBlank {
		point, err := root.Ensure(name, 0o755)
		if err != nil {
			return err
		}
		if l.tree >= 0 {
			point.Anchor() // to a cleaner on the host it looks empty, and its removal would take the mount along
		}
		point.Close()
		if l.tree < 0 { // hidden already
			return nil
		}
	}
	point, err := root.Pin(name)
	if err != nil {
		return err
	}
	defer point.Close()
	if l.tree < 0 {
		return unix.Mount("tmpfs", fmt.Sprintf("/proc/thread-self/fd/%d", point.Fd()), "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755")
	}
	return unix.MoveMount(l.tree, "", int(point.Fd()), "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}
