// Package cgroup makes and empties cgroups of the v2 hierarchy, which every host has, even one that uses only v1.
package cgroup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/proc"
)

// Group is a cgroup's directory. One that does not exist is empty.
type Group string

// Find returns the cgroup with this path in the hierarchy or the file system, or, for the empty path, the caller's own.
func Find(name string) (Group, error) {
	mounts, err := mountinfo.GetMounts(mountinfo.FSTypeFilter("cgroup2"))
	if err != nil {
		return "", err
	}
	if len(mounts) == 0 {
		return "", ErrUnmounted
	}
	if name == "" {
		if name, err = of(os.Getpid()); err != nil {
			return "", err
		}
	}
	name = path.Join("/", name)
	for _, mount := range mounts {
		for _, prefix := range []string{mount.Mountpoint, mount.Root} {
			if rest, ok := strings.CutPrefix(name+"/", strings.TrimSuffix(prefix, "/")+"/"); ok {
				return Group(path.Join(mount.Mountpoint, rest)), nil
			}
		}
	}
	return "", fmt.Errorf("the cgroup %s is under no mount of the v2 hierarchy", name)
}

func of(pid int) (string, error) {
	for line := range strings.Lines(string(proc.Read(pid, "cgroup"))) {
		if name, ok := strings.CutPrefix(line, "0::"); ok {
			return strings.TrimSuffix(name, "\n"), nil
		}
	}
	return "", fmt.Errorf("the process %d is in no cgroup of the v2 hierarchy", pid)
}

// Child returns a cgroup beneath this one.
func (g Group) Child(name string) Group { return Group(path.Join(string(g), name)) }

// Exists reports whether the cgroup has been made.
func (g Group) Exists() bool { return unix.Access(string(g), unix.F_OK) == nil }

// Make makes the cgroup, unless it exists.
func (g Group) Make() error {
	if err := os.Mkdir(string(g), 0o755); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Open makes the cgroup, and opens it for a process to be born in.
func (g Group) Open() (*os.File, error) {
	if err := g.Make(); err != nil {
		return nil, err
	}
	return os.OpenFile(string(g), unix.O_PATH|unix.O_DIRECTORY, 0)
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENODEV) {
		return nil
	}
	return err
}

func (g Group) read(name string) ([]byte, error) {
	content, err := os.ReadFile(string(g) + "/" + name)
	return content, unlessGone(err)
}

// Populated reports whether it, or a cgroup beneath it, has a live process.
func (g Group) Populated() (bool, error) {
	events, err := g.read("cgroup.events")
	return bytes.Contains(events, []byte("populated 1")), err
}

// Members lists its own processes.
func (g Group) Members() ([]int, error) {
	listing, err := g.read("cgroup.procs")
	var pids []int
	for field := range strings.FieldsSeq(string(listing)) {
		if pid, err := strconv.Atoi(field); err == nil && pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids, err
}

// Holds reports whether a process is in the cgroup or beneath it, or has gone.
func (g Group) Holds(pid int) bool {
	name, err := of(pid)
	if err != nil {
		return true
	}
	group, err := Find(name)
	return err == nil && strings.HasPrefix(string(group)+"/", string(g)+"/")
}

// Remove removes an empty cgroup, and those beneath it.
func (g Group) Remove() error {
	if err := unlessGone(unix.Rmdir(string(g))); err == nil {
		return nil
	}
	entries, err := os.ReadDir(string(g))
	for _, entry := range entries {
		if entry.IsDir() {
			err = errors.Join(err, g.Child(entry.Name()).Remove())
		}
	}
	return unlessGone(errors.Join(err, os.Remove(string(g))))
}

// RemoveIfUnused removes the cgroup only if it has no process and no child.
func (g Group) RemoveIfUnused() { _ = unix.Rmdir(string(g)) }
