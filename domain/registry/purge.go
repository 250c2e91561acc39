package registry

import "slices"

// Standing is what a purge knows of a node.
type Standing uint8

// The standings.
const (
	// Kept nodes hold a record that stands, or something that is not understood.
	Kept Standing = iota
	// Empty nodes are directories.
	Empty
	// Dead nodes hold a record whose tie has ended.
	Dead
)

// Seen is one node of a tree.
type Seen struct {
	Path     Path
	Standing Standing
	// Children is how many it has, whether or not they were seen.
	Children int
}

// Plan says what to do with the nodes of a tree, which lists each parent before its children. A dead
// record goes with the directories beneath it. If anything else lies there, the node stays, and is blanked.
// Each list has children before their parents.
func Plan(tree []Seen) (remove, blank []Path) {
	doomed := map[Path]bool{}
	for _, node := range tree {
		doomed[node.Path] = node.Standing == Dead || node.Standing == Empty && doomed[node.Path.Parent()]
	}
	removed := map[Path]int{} // among each node's children
	for _, node := range slices.Backward(tree) {
		switch {
		case doomed[node.Path] && removed[node.Path] == node.Children:
			remove = append(remove, node.Path)
			removed[node.Path.Parent()]++
		case node.Standing == Dead:
			blank = append(blank, node.Path)
		}
	}
	return remove, blank
}
