package network

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"bobbin/scenarios/internal/probe"
)

const (
	byClassID = "classid"
	byPath    = "path"
)

// mechanisms returns those that this host can have. One without cgroup v1 is left that way.
func mechanisms() []string {
	var major, minor int
	release, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	_, _ = fmt.Sscanf(string(release), "%d.%d", &major, &minor)
	switch legacy, _ := mountinfo.GetMounts(mountinfo.FSTypeFilter("cgroup")); {
	case len(legacy) == 0 || !netCls().enabled:
		return []string{byPath}
	case major*100+minor < 515: // whose sockets have room for only one of the two
		return []string{byClassID}
	default:
		return []string{byClassID, byPath}
	}
}

type controller struct {
	hierarchy, cgroups int
	enabled            bool
}

func netCls() (c controller) {
	table, _ := os.ReadFile("/proc/cgroups")
	_, row, _ := strings.Cut(string(table), "\nnet_cls")
	_, _ = fmt.Sscan(row, &c.hierarchy, &c.cgroups, &c.enabled)
	return c
}

// unshareMounts gives the calling goroutine's thread, for good, mounts that nobody else sees.
func unshareMounts() error {
	runtime.LockOSThread()
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return err
	}
	return unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "")
}

// hideNetCls unmounts it in the test's namespace, if the host has it. It returns the controllers that it goes with.
func (s *site) hideNetCls() (options string) {
	options = "net_cls"
	file, err := os.Open("/proc/thread-self/mountinfo")
	must(s.t, err)
	defer file.Close()
	mounts, err := mountinfo.GetMountsFromReader(file, mountinfo.FSTypeFilter("cgroup"))
	must(s.t, err)
	for _, mount := range mounts {
		if strings.Contains(mount.VFSOptions, "net_cls") {
			options = mount.VFSOptions
			must(s.t, unix.Unmount(mount.Mountpoint, unix.MNT_DETACH))
		}
	}
	return options
}

// mountNetCls mounts it where containers see it, and moves the test's thread into a cgroup of its own.
func (s *site) mountNetCls(options string) {
	point := filepath.Join("/run", filepath.Base(s.Dir))
	must(s.t, os.Mkdir(point, 0o755))
	s.t.Cleanup(func() { must(s.t, unix.Rmdir(point)) }) // never a whole tree, which could be other people's cgroups
	must(s.t, unix.Mount("cgroup", point, "cgroup", 0, options))
	s.t.Cleanup(func() { must(s.t, unix.Unmount(point, unix.MNT_DETACH)) }) // another test's fork may have a descriptor in it
	own := point
	for line := range strings.Lines(probe.Process(os.Getpid()).Read("cgroup")) {
		if fields := strings.SplitN(strings.TrimSpace(line), ":", 3); strings.Contains(fields[1], "net_cls") {
			own = filepath.Join(point, fields[2])
		}
	}
	s.classes = filepath.Join(own, filepath.Base(s.Dir))
	must(s.t, os.Mkdir(s.classes, 0o755))
	s.t.Cleanup(func() {
		must(s.t, os.WriteFile(filepath.Join(own, "tasks"), []byte("0"), 0))
		probe.EmptyCgroup(s.t, s.Cgroup)
		for _, dir := range slices.Backward(append([]string{s.classes}, cgroupsBeneath(s.classes)...)) {
			probe.Await(s.t, "the removal of "+dir, func() bool { return unix.Rmdir(dir) == nil })
		}
	})
	must(s.t, os.WriteFile(filepath.Join(s.classes, "tasks"), []byte("0"), 0))
}

// cgroupsBeneath lists each before its children.
func cgroupsBeneath(top string) (found []string) {
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && path != top {
			found = append(found, path)
		}
		return nil
	})
	return found
}

// dissolveNetCls ends the hierarchy that the tests made. The kernel does that at the last unmount, but only
// if it has freed the removed cgroups by then. It may also be in use by another run, so the wait is short.
func dissolveNetCls() error {
	if os.Geteuid() != 0 || netCls().hierarchy == 0 {
		return nil
	}
	point, err := os.MkdirTemp("/run", "bobbin-test-")
	if err != nil {
		return err
	}
	defer os.Remove(point)
	result := make(chan error)
	go func() {
		err := unshareMounts()
		ticks := time.Tick(50 * time.Millisecond)
		for attempt := 0; err == nil && attempt < 100 && netCls().hierarchy != 0; attempt++ {
			if netCls().cgroups == 1 {
				err = errors.Join(unix.Mount("cgroup", point, "cgroup", 0, "net_cls"), unix.Unmount(point, unix.MNT_DETACH))
				for range 10 { // the end comes a moment later, and a mount meanwhile would make a new one
					if <-ticks; netCls().hierarchy == 0 {
						break
					}
				}
			}
			<-ticks
		}
		result <- err
	}()
	return <-result
}
