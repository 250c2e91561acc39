package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain/images"
)

// Root is an image, as the whole of a process's file system. Paths within it are the image's, and may lead through its links.
type Root struct {
	// Layers has the lowest first. Own is an empty directory for what is written. The path of each is free of links.
	Layers []*os.File
	Own    *os.File

	// Dirs, Files and Links take the place of the image's, before anything is mounted.
	Dirs  []Dir
	Files []File
	Links []Link
	// Mounts may show files too. One without a source is an empty file system in memory. Missing targets are made.
	Mounts []Bind

	// Hostname, unless empty, replaces the host's. Offline leaves only a loopback of its own.
	Hostname string
	Offline  bool

	// Argv runs in Dir. Env has NAME=VALUE, and of two with one name the later counts.
	Argv, Env []string
	Dir       string
}

// Dir is a directory with exactly this owner and mode.
type Dir struct {
	Path  string
	Owner safefs.Owner
	Mode  uint32
}

// File is one that all can read.
type File struct {
	Path    string
	Content []byte
	// Extends keeps the image's own content, after this.
	Extends bool
}

// Link is a symbolic one.
type Link struct{ Path, Target string }

// detach clones the mounts' sources, and the host's /sys. Outer ones come first.
func (r *Root) detach() (trees []tree, _ error) {
	sys, err := safefs.PinReal("/sys")
	if err != nil {
		return nil, err
	}
	defer sys.Close()
	for _, bind := range append([]Bind{{Source: sys, Target: "/sys", Frozen: true}}, r.Mounts...) {
		t := tree{Bind: bind, fd: -1, lowerFD: -1}
		if bind.Source != nil {
			t.fd, err = bind.clone()
		}
		if bind.lower != nil && err == nil {
			t.lowerFD, err = bind.lower.clone()
		}
		if trees = append(trees, t); err != nil {
			return trees, err
		}
	}
	slices.SortStableFunc(trees, func(a, b tree) int { return len(a.Target) - len(b.Target) })
	return trees, nil
}

// tree is a mount that is attached nowhere yet. Without a source it has no descriptor.
type tree struct {
	Bind
	fd, lowerFD int
}

func closeTrees(trees []tree) {
	for _, t := range trees {
		for _, fd := range []int{t.fd, t.lowerFD} {
			if fd >= 0 {
				_ = unix.Close(fd)
			}
		}
	}
}

// unshare gives the thread its namespaces, and its next child the first pid of a new one.
func (r *Root) unshare() error {
	flags := unix.CLONE_NEWNS | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWPID
	if r.Offline {
		flags |= unix.CLONE_NEWNET
	}
	if err := unix.Unshare(flags); err != nil {
		return fmt.Errorf("make namespaces, which needs CAP_SYS_ADMIN: %w", err)
	}
	err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Propagation: unix.MS_PRIVATE})
	if err == nil && r.Hostname != "" {
		err = unix.Sethostname([]byte(r.Hostname))
	}
	if err == nil && r.Offline {
		err = raiseLoopback()
	}
	if err != nil {
		return fmt.Errorf("set up the container's namespaces: %w", err)
	}
	return nil
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// stacked returns the layers that show, the topmost first. An overlay takes none twice, and ignores that a whole layer is opaque.
func (r *Root) stacked() (layers []*os.File) {
	for _, layer := range slices.Backward(r.Layers) {
		if !slices.ContainsFunc(layers, func(other *os.File) bool { return other.Name() == layer.Name() }) {
			layers = append(layers, layer)
		}
		if _, err := unix.Fgetxattr(int(layer.Fd()), images.OpaqueAttribute, nil); err == nil {
			break
		}
	}
	return layers
}

// mountOverlay covers Own with the image. The options name descriptors, since paths would not fit.
func (r *Root) mountOverlay() (_ safefs.Dir, err error) {
	var opened []safefs.Dir
	defer func() {
		for _, dir := range opened {
			dir.Close()
		}
	}()
	number := func(dir safefs.Dir, failure error) string {
		opened, err = append(opened, dir), cmp.Or(err, failure)
		return strconv.Itoa(int(dir.File().Fd()))
	}
	var lower []string
	for _, layer := range r.stacked() {
		lower = append(lower, number(reopen(layer)))
	}
	point := number(reopen(r.Own))
	if err != nil {
		return safefs.Dir{}, err
	}
	own := opened[len(opened)-1]
	// Without volatile, each container's end would sync its whole disk.
	options := "userxattr,volatile,index=off,lowerdir=" + strings.Join(lower, ":") +
		",upperdir=" + number(own.EnsureOwned("upper", safefs.Owner{}, 0o755)) + ",workdir=" + number(own.Ensure("work", 0o700))
	if err := cmp.Or(err, unix.Chdir("/proc/thread-self/fd")); err != nil {
		return safefs.Dir{}, err
	}
	if err := unix.Mount("overlay", point, "overlay", unix.MS_NOSUID|unix.MS_NODEV, options); err != nil {
		return safefs.Dir{}, fmt.Errorf("mount an overlay on %s, whose file system must be one such as ext4 or XFS: %w", r.Own.Name(), err)
	}
	return safefs.OpenReal(r.Own.Name())
}

// reopen finds a directory again in the thread's own namespace, since an overlay takes none of another's.
func reopen(dir *os.File) (safefs.Dir, error) {
	again, err := safefs.OpenReal(dir.Name())
	if err != nil {
		return again, err
	}
	was, wasErr := dir.Stat()
	is, isErr := again.File().Stat()
	if wasErr != nil || isErr != nil || !os.SameFile(was, is) {
		return again, errors.Join(wasErr, isErr, fmt.Errorf("%s has been replaced", dir.Name()))
	}
	return again, nil
}

// pivot makes a directory the root of all processes in the thread's namespace, and lets go of the host's mounts.
func pivot(root safefs.Dir) error {
	err := unix.Fchdir(int(root.File().Fd()))
	if err == nil {
		err = unix.PivotRoot(".", ".")
	}
	if err == nil {
		err = unix.Unmount(".", unix.MNT_DETACH)
	}
	return os.NewSyscallError("pivot_root", err)
}
