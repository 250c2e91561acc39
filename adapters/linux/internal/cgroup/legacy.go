package cgroup

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/proc"
)

// FindLegacy returns the caller's own cgroup in the v1 hierarchy that has a controller, or "" if none is mounted.
// Such a group can be made, set, joined and removed. It has none of v2's files.
func FindLegacy(controller string) (Group, error) {
	return findLegacy(controller, string(proc.Read(os.Getpid(), "cgroup")))
}

// ForeignLegacy returns those v1 cgroups of another process that the caller is not in. It takes that one's /proc/PID/cgroup.
func ForeignLegacy(listing string) (foreign []Group, _ error) {
	own := strings.Split(string(proc.Read(os.Getpid(), "cgroup")), "\n")
	for line := range strings.SplitSeq(listing, "\n") {
		fields := strings.SplitN(line, ":", 3)
		if len(fields) < 3 || fields[1] == "" || slices.Contains(own, line) {
			continue
		}
		controller, _, _ := strings.Cut(fields[1], ",")
		group, err := findLegacy(controller, line)
		if group == "" {
			return nil, cmp.Or(err, fmt.Errorf("the hierarchy of the %s cgroups is not mounted", controller))
		}
		foreign = append(foreign, group)
	}
	return foreign, nil
}

func findLegacy(controller, listing string) (Group, error) {
	mounts, err := legacyMounts(controller)
	if err != nil || len(mounts) == 0 {
		return "", err
	}
	for line := range strings.Lines(listing) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3)
		if len(fields) < 3 || !lists(fields[1], controller) {
			continue
		}
		for _, mount := range mounts {
			if rest, ok := cutDir(fields[2], mount.Root); ok {
				return Group(path.Join(mount.Mountpoint, rest)), nil
			}
		}
	}
	return "", fmt.Errorf("the process's %s cgroup is under no mount of that hierarchy", controller)
}

func legacyMounts(controller string) ([]*mountinfo.Info, error) {
	return mountinfo.GetMounts(func(mount *mountinfo.Info) (skip, stop bool) {
		return mount.FSType != "cgroup" || !lists(mount.VFSOptions, controller), false
	})
}

func lists(list, controller string) bool {
	return slices.Contains(strings.Split(list, ","), controller)
}

// cutDir returns what is left of a path that is dir, or beneath it.
func cutDir(name, dir string) (string, bool) {
	return strings.CutPrefix(strings.TrimSuffix(name, "/")+"/", strings.TrimSuffix(dir, "/")+"/")
}

// Set writes one of the cgroup's files.
func (g Group) Set(name, value string) error {
	file := string(g) + "/" + name
	fd, err := unix.Open(file, unix.O_WRONLY|unix.O_CLOEXEC, 0) // os.OpenFile would add O_NONBLOCK, which puts off a memory limit's reclaim
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	control := os.NewFile(uintptr(fd), file)
	defer control.Close()
	_, err = control.WriteString(value)
	return err
}

// Join moves the calling thread, and no other, into a v1 cgroup. While that thread
// lives the cgroup lists its process, so the members of such a cgroup must never be signalled.
func (g Group) Join() error { return g.Set("tasks", "0") }
