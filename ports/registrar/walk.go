package registrar

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"bobbin/domain/registry"
	"bobbin/ports"
)

const (
	// batchSize bounds the nodes whose data is in memory at once.
	batchSize = 128
	// maxWalk bounds what one user's tree can cost the keeper.
	maxWalk = 200_000
)

var errTooLarge = fmt.Errorf("it has more than %d nodes, and the rest were not read", maxWalk)

// walk visits a tree by levels. It leaves out the nodes that go meanwhile, but not those that it may not read.
func (c *Client) walk(ctx context.Context, top registry.Path, detail ports.Detail, visit func(*ports.TreeNode)) (err error) {
	room := maxWalk
	for level := []registry.Path{top}; len(level) > 0; {
		var next []registry.Path
		for batch := range slices.Chunk(level, batchSize) {
			nodes, failure := c.tree.Read(ctx, batch, detail)
			if failure != nil {
				return failure
			}
			for i := range nodes {
				node := &nodes[i]
				if errors.Is(node.Err, fs.ErrNotExist) {
					continue
				}
				visit(node)
				for _, name := range node.Children {
					if room--; room <= 0 {
						err = at(top, errTooLarge)
						break
					}
					next = append(next, node.Path.Child(name))
				}
			}
		}
		level = next
	}
	return err
}

// siblingBatches splits a list into runs of one depth, in which no node waits for another.
func siblingBatches(nodes []ports.TreeNode) iter.Seq[[]ports.TreeNode] {
	depth := func(node ports.TreeNode) int { return strings.Count(strings.TrimSuffix(string(node.Path), "/"), "/") }
	return func(yield func([]ports.TreeNode) bool) {
		for len(nodes) > 0 {
			size := 1
			for size < min(len(nodes), batchSize) && depth(nodes[size]) == depth(nodes[0]) {
				size++
			}
			if !yield(nodes[:size]) {
				return
			}
			nodes = nodes[size:]
		}
	}
}
