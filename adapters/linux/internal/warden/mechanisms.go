package warden

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/cgroup"
)

// netHost is what decides how traffic can be told apart.
type netHost struct {
	// classes is the caller's net_cls cgroup, or empty if that controller is not mounted.
	classes cgroup.Group
	release string
}

func studyNetwork() (netHost, error) {
	var name unix.Utsname
	if err := unix.Uname(&name); err != nil {
		return netHost{}, err
	}
	classes, err := cgroup.FindLegacy("net_cls")
	return netHost{classes: classes, release: unix.ByteSliceToString(name.Release[:])}, err
}

// pathsAreFragile reports whether anyone's use of net_cls would end matching by v2 cgroup until the
// next boot. Before Linux 5.15 a socket had one field for both, and the first class id took it host-wide.
func (h netHost) pathsAreFragile() bool {
	var major, minor int
	_, _ = fmt.Sscanf(h.release, "%d.%d", &major, &minor) // one that cannot be read counts as old
	return h.classes != "" && (major < 5 || major == 5 && minor < 15)
}

const fragilePaths = "on Linux %s the net_cls controller, which is mounted, stops the kernel from matching sockets by their v2 cgroups"

// mechanisms says which of them a setting comes to on this host.
func (h netHost) mechanisms(by TagMechanism) (classID, path bool, err error) {
	switch by {
	case TagByClassID:
		if h.classes == "" {
			return false, false, errors.New("tagging by class id needs the net_cls controller of cgroup v1, which is not mounted; mount it, or tag by path")
		}
		return true, false, nil
	case TagByPath:
		if h.pathsAreFragile() {
			return false, false, fmt.Errorf("cannot tag by path: "+fragilePaths+"; tag by class id, or use Linux 5.15 or later", h.release)
		}
		return false, true, nil
	case TagByAny, "":
		return h.classes != "", !h.pathsAreFragile(), nil
	default:
		return false, false, fmt.Errorf("%q is no way to tag traffic", by)
	}
}

// checkShaping is needed because the classifier, too, goes by the socket's v2 cgroup.
func (h netHost) checkShaping(tagging bool) error {
	switch {
	case !h.pathsAreFragile():
		return nil
	case tagging:
		return fmt.Errorf("network tagging and bandwidth shaping cannot both be on: "+fragilePaths+"; turn shaping off, or use Linux 5.15 or later", h.release)
	default:
		return fmt.Errorf("cannot shape traffic: "+fragilePaths+"; boot without net_cls, or use Linux 5.15 or later", h.release)
	}
}
