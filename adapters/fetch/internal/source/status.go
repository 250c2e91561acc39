package source

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"bobbin/adapters/internal/dfs"
)

// UnknownSize is the size of a file whose server tells only where it ends.
const UnknownSize = -1

// MaxChildren bounds a listing, which is held in memory.
const MaxChildren = dfs.MaxListing

// ErrTooManyChildren reports a listing beyond [MaxChildren].
var ErrTooManyChildren = fmt.Errorf("the resource is too large: the limit for one directory is %d entries", MaxChildren)

// Describe returns the status of a node on a web server.
func Describe(name string, mode fs.FileMode, size int64, modified time.Time) fs.FileInfo {
	return status{name, mode, size, modified}
}

type status struct {
	name     string
	mode     fs.FileMode
	size     int64
	modified time.Time
}

func (s status) Name() string       { return s.name }
func (s status) Size() int64        { return s.size }
func (s status) Mode() fs.FileMode  { return s.mode }
func (s status) ModTime() time.Time { return s.modified }
func (s status) IsDir() bool        { return s.mode.IsDir() }
func (s status) Sys() any           { return nil }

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
