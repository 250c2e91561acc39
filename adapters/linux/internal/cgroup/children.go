package cgroup

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/moby/sys/mountinfo"
)

// Name returns the last element of its path.
func (g Group) Name() string { return path.Base(string(g)) }

// Children lists the cgroups directly beneath it whose names have a prefix.
func (g Group) Children(prefix string) ([]Group, error) {
	entries, err := os.ReadDir(string(g))
	var children []Group
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) {
			children = append(children, g.Child(entry.Name()))
		}
	}
	return children, unlessGone(err)
}

// ID returns the number by which BPF programs know it.
func (g Group) ID() (uint64, error) {
	info, err := os.Stat(string(g))
	if err != nil {
		return 0, err
	}
	return info.Sys().(*syscall.Stat_t).Ino, nil
}

// HierarchyPath returns its path from the root of the v2 hierarchy, wherever that is mounted.
func (g Group) HierarchyPath() (string, error) {
	mounts, err := mountinfo.GetMounts(mountinfo.FSTypeFilter("cgroup2"))
	for _, mount := range mounts {
		if rest, ok := cutDir(string(g), mount.Mountpoint); ok {
			return path.Join(mount.Root, rest), nil
		}
	}
	return "", cmp.Or(err, fmt.Errorf("the cgroup %s is under no mount of the v2 hierarchy", g))
}
