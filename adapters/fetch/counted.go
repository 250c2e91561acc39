package fetch

import "bobbin/adapters/fetch/internal/source"

// countedNode tells of the bytes that are read from a node and its children.
type countedNode struct {
	source.Node
	add func(bytes int)
}

// counted returns node itself if nobody is to be told.
func counted(node source.Node, tell func(done, total int64)) source.Node {
	if tell == nil {
		return node
	}
	var done int64
	total := node.Info().Size()
	if node.Info().IsDir() {
		total = source.UnknownSize
	}
	tell(0, total)
	return countedNode{Node: node, add: func(bytes int) {
		done += int64(bytes)
		tell(done, total)
	}}
}

func (n countedNode) Read(p []byte) (int, error) {
	bytes, err := n.Node.Read(p)
	if bytes > 0 {
		n.add(bytes)
	}
	return bytes, err
}

func (n countedNode) Child(name string) (source.Node, error) {
	child, err := n.Node.Child(name)
	if err != nil {
		return nil, err
	}
	return countedNode{Node: child, add: n.add}, nil
}
