package cgroup

import (
	"os"
	"path"
	"strings"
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
