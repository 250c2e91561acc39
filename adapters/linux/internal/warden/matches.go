package warden

import (
	"errors"
	"os"
	"path/filepath"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/domain/tags"
)

// TagMatch is how a firewall rule recognises a tag's traffic.
type TagMatch struct {
	Tag tags.Tag
	// ByClassID means that its sockets have it as their class id. Rules that match that load at any time, but only for what is sent.
	ByClassID bool
	// Dir is the directory of the tag's cgroup, and Path its path in the v2 hierarchy. They are empty unless it has one.
	Dir, Path string
	// Missing means that no node has made that cgroup yet, so no rule that names it can be loaded.
	Missing bool
}

// MatchTags looks at the host, and changes nothing.
func MatchTags(config Config, all []tags.Tag) ([]TagMatch, error) {
	host, err := studyNetwork()
	if err != nil {
		return nil, err
	}
	byClassID, byPath, err := host.mechanisms(config.Tagging.By)
	if err != nil {
		return nil, err
	}
	matches := make([]TagMatch, len(all))
	for i, tag := range all {
		matches[i] = TagMatch{Tag: tag, ByClassID: byClassID}
	}
	if !byPath {
		return matches, nil
	}
	tree, err := findTree(config)
	if byClassID && errors.Is(err, cgroup.ErrUnmounted) { // until the node's first start, so it has no rules by path yet
		return matches, nil
	}
	for i := 0; err == nil && i < len(all); i++ {
		branch, m := branchFor(tree, all[i]), &matches[i]
		m.Dir, m.Missing = string(branch), !branch.Exists()
		m.Path, err = branch.HierarchyPath()
	}
	return matches, err
}

// findTree returns the tree that a node has, or else the one that it would make if it were started from here.
func findTree(config Config) (cgroup.Group, error) {
	if last, err := os.ReadFile(filepath.Join(config.StateDir, "warden", treeRecord)); err == nil && len(last) > 0 && cgroup.Group(last).Exists() {
		return cgroup.Group(last), nil
	}
	root, err := cgroup.Find(config.CgroupRoot)
	return root.Child(treeName(resolvedSoFar(config.StateDir))), err
}

// resolvedSoFar follows the links in as much of an absolute path as exists.
func resolvedSoFar(name string) string {
	if target := resolved(name); target != "" || filepath.Dir(name) == name {
		return target
	}
	return filepath.Join(resolvedSoFar(filepath.Dir(name)), filepath.Base(name))
}
