package source

import (
	"context"
	"errors"
	"fmt"
	"io"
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
	reopen Reopen // or nil
}

// AllowRanges is for a server that can send the same version of the file from an offset on.
func (f *File) AllowRanges(ctx context.Context, reopen Reopen) {
	f.reopen = reopen
	f.Open = func(offset int64) (io.ReadCloser, error) {
		body, err := reopen(ctx, offset)
		if err != nil {
			return nil, fmt.Errorf("the connection broke after %d bytes: %w", offset, err)
		}
		return body, nil
	}
}

// From implements [Node].
func (f *File) From(ctx context.Context, offset int64) (io.ReadCloser, error) {
	if f.reopen == nil {
		return nil, errors.ErrUnsupported
	}
	return f.reopen(ctx, offset)
}

// Info implements [Node].
func (f *File) Info() fs.FileInfo { return f.Status }

// List implements [Node].
func (*File) List() ([]string, error) { return nil, errors.ErrUnsupported }

// Child implements [Node].
func (*File) Child(string) (Node, error) { return nil, errors.ErrUnsupported }
