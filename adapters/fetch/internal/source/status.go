package source

import (
	"errors"
	"fmt"
	"io/fs"

	"bobbin/adapters/internal/dfs"
)

// UnknownSize is the size of a file whose server tells only where it ends.
const UnknownSize = -1

// MaxChildren bounds a listing, which is held in memory.
const MaxChildren = dfs.MaxListing

// ErrTooManyChildren reports a listing beyond [MaxChildren].
var ErrTooManyChildren = fmt.Errorf("the resource is too large: the limit for one directory is %d entries", MaxChildren)

// Unowned is part of a [Node] on a server that has no owners and no permissions.
type Unowned struct{}

// Owner implements [Node].
func (Unowned) Owner() string { return "" }

// Reachable implements [Node].
func (Unowned) Reachable() bool { return false }

// File is a [Node] on such a server.
type File struct {
	Unowned
	Stream
	Status fs.FileInfo
}

// Info implements [Node].
func (f *File) Info() fs.FileInfo { return f.Status }

// List implements [Node].
func (*File) List() ([]string, error) { return nil, errors.ErrUnsupported }

// Child implements [Node].
func (*File) Child(string) (Node, error) { return nil, errors.ErrUnsupported }
