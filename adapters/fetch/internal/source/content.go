package source

import (
	"errors"
	"fmt"
	"io"
)

// Content reads a file, and fails unless it is as long as its status says.
type Content struct {
	node     Node
	progress func() error
	read     int64
	err      error
}

// NewContent returns the content of a node that has not been read yet.
// It calls progress before each read, and stops if that fails.
func NewContent(node Node, progress func() error) *Content {
	return &Content{node: node, progress: progress}
}

// Read implements [io.Reader].
func (c *Content) Read(p []byte) (int, error) {
	if c.err == nil {
		c.err = c.progress()
	}
	if c.err != nil {
		return 0, c.err
	}
	n, err := c.node.Read(p)
	c.read += int64(n)
	switch size := c.node.Info().Size(); {
	case c.read > size && size != UnknownSize:
		c.err = fmt.Errorf("the source is longer than the %d bytes that its status gives", size)
	case !errors.Is(err, io.EOF):
		c.err = err
	case c.read < size:
		c.err = fmt.Errorf("the source ended after %d of the %d bytes that its status gives", c.read, size)
	default:
		return n, io.EOF
	}
	return n, c.err
}

// Err returns the failure that ended the reading, if any.
func (c *Content) Err() error { return c.err }
