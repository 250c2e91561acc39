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
	// Etc, unless nil, is from [FillEtc], and takes the place of the host's.
	Etc *os.File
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
	// Mapping, unless nil, is from [NewMapping]. It needs [CanDetach].
	Mapping *os.File

	lower *Bind // if it is an [Overlay]
}

// SharedMemory is new for each sealed process.
const SharedMemory = "/dev/shm"

// layer is one mount: a bind, or a tmpfs that hides.
type layer struct {
	target string
	bind   int // its place among the view's, or else hides
	blank  bool
}

const hides = -1

// enter moves the calling thread into the view.
func (v *View) enter() error {
	for _, bind := range v.Binds {
		if bind.lower != nil {
			v.Binds = append(v.Binds, *bind.lower)
		}
	}
	layers := v.layers()
	if v.Etc != nil {
		v.Binds = append(v.Binds, Bind{Source: v.Etc, Target: "/etc", Frozen: true})
	}
	m := newMounter()
	defer m.close()
	if err := v.unshare(m); err != nil {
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
		if err := l.mount(m, root, layers[:i], v.Sealed && isolation.Within(l.target, SharedMemory)); err != nil {
			return fmt.Errorf("mount %s: %w", l.target, err)
		}
	}
	if err := m.settle(); err != nil {
		return err
	}
	if err := v.mergeOverlays(root); err != nil || v.Etc == nil {
		return err
	}
	if err := coverEtc(m, root, len(v.Binds)-1); err != nil {
		return fmt.Errorf("give the container its own /etc: %w", err)
	}
	return nil
}

func (v *View) mergeOverlays(root safefs.Dir) error {
	for _, bind := range v.Binds {
		if bind.lower == nil {
			continue
		}
		own, err := root.Pin(strings.TrimPrefix(bind.Target, "/"))
		if err == nil {
			err = merge(int(own.Fd()))
			own.Close()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", bind.Target, err)
		}
	}
	return nil
}

// layers has outer ones first.
func (v *View) layers() (layers []layer) {
	for _, dir := range v.Hidden {
		layers = append(layers, layer{target: dir, bind: hides, blank: true})
	}
	for i, bind := range v.Binds {
		layers = append(layers, layer{target: bind.Target, bind: i, blank: bind.Blank})
	}
	slices.SortStableFunc(layers, func(a, b layer) int { return len(a.target) - len(b.target) })
	return layers
}

func (v *View) unshare(m mounter) error {
	// On a systemd host the root is shared, and mounts would leak back through it.
	namespaces, propagation := unix.CLONE_NEWNS, uint64(unix.MS_SLAVE)
	if v.Frozen || v.Guarded && !ShowsLaterMounts() {
		propagation = unix.MS_PRIVATE
	}
	if v.Sealed {
		namespaces |= unix.CLONE_NEWIPC
	}
	if err := m.enter(v.Binds, namespaces, propagation, v.Sealed); err != nil || !v.Sealed {
		return err
	}
	processes := ownProcesses
	if !HidesProcesses() {
		processes = ""
	}
	for _, fresh := range []struct{ kind, target, options string }{
		{"proc", "/proc", processes}, {"tmpfs", SharedMemory, "mode=1777"}, {"mqueue", "/dev/mqueue", ""},
	} {
		// What a host lacks needs no replacing.
		if err := unix.Mount(fresh.kind, fresh.target, fresh.kind, unix.MS_NOSUID|unix.MS_NODEV, fresh.options); err != nil && !os.IsNotExist(err) {
			return fmt.Errorf("mount %s: %w", fresh.target, err)
		}
	}
	return nil
}

// mount makes the mount point if it lies in a blank, as the earlier layers or else inBlank say.
// It follows no link, with which the owner of a directory on the way could have /etc covered.
func (l layer) mount(m mounter, root safefs.Dir, earlier []layer, inBlank bool) error {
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
		if l.bind != hides {
			point.Anchor() // to a cleaner on the host it looks empty, and its removal would take the mount along
		}
		point.Close()
		if l.bind == hides { // hidden already
			return nil
		}
	}
	point, err := root.Pin(name)
	if err != nil {
		return err
	}
	defer point.Close()
	if l.bind == hides {
		return hide(point)
	}
	return m.bind(l.bind, point)
}

func hide(dir *os.File) error {
	return unix.Mount("tmpfs", pathOf(dir), "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755")
}
