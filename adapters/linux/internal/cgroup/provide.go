package cgroup

import (
	"errors"
	"fmt"
	"os"
	"path"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// OwnMount is where Bobbin mounts the v2 hierarchy on a host that uses only v1. There it has no controller, and only tracks processes.
const OwnMount = "/run/bobbin-cgroup2"

// ErrUnmounted means that only [Provide] would mend it.
var ErrUnmounted = errors.New("the cgroup v2 hierarchy is not mounted")

// Provide mounts the v2 hierarchy unless the host has. Nobody else makes cgroups in such a one, so it also makes the named root.
func Provide(root string) error {
	mounts, err := mountinfo.GetMounts(mountinfo.FSTypeFilter("cgroup2"))
	if err != nil || len(mounts) > 0 && mounts[0].Mountpoint != OwnMount {
		return err
	}
	if len(mounts) == 0 {
		if err := os.MkdirAll(OwnMount, 0o755); err != nil {
			return err
		}
		// Another node may have been quicker.
		if err := unix.Mount("cgroup2", OwnMount, "cgroup2", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil && !errors.Is(err, unix.EBUSY) {
			return fmt.Errorf("mount the cgroup v2 hierarchy at %s, to track containers: %w", OwnMount, err)
		}
	}
	group, err := Find(root)
	if err != nil {
		return err
	}
	return os.MkdirAll(string(group), 0o755)
}

// Unit returns the cgroup with this path by which systemd tracks a unit on a host that uses only v1. It returns "" on any other.
func Unit(name string) (Group, error) {
	if root, err := Find(name); err != nil || name == "" {
		return "", err
	} else if _, own := cutDir(string(root), OwnMount); !own {
		return "", nil
	}
	mounts, err := legacyMounts("name=systemd")
	for _, mount := range mounts {
		if rest, ok := cutDir(path.Join("/", name), mount.Root); ok && Group(mount.Mountpoint).Child(rest).Exists() {
			return Group(mount.Mountpoint).Child(rest), nil
		}
	}
	return "", err
}
