// Package source defines what a URL scheme provides, and the checks that all schemes share.
package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/fsconf"
)

// Settings are Hadoop's keys, with variables expanded.
type Settings = fsconf.Settings

// ErrChanged reports a source that was replaced or rewritten during a fetch.
var ErrChanged = dfs.ErrChanged

// ErrDangling reports a child that is a link to nothing. It is left out, as in Hadoop.
var ErrDangling = errors.New("it is a link to nothing")

// Scheme opens the URLs of one scheme. It is safe for concurrent use.
type Scheme interface {
	// Open returns the node at a path. It and its children stop waiting once ctx ends.
	Open(ctx context.Context, request Request) (Node, error)
}

// Request names a file or directory, and says with whose rights to read it.
type Request struct {
	Authority string
	Path      string
	dfs.Identity
	// Modified is the time that the request expects, for the sources that have none of their own.
	Modified int64
	// Public demands that every directory on the way to a node passes [CheckSearchable].
	Public bool
	// OpenLocal, if set, opens this host's files in place of the process itself.
	OpenLocal func(path string) (*os.File, error)
}

// Reopen returns a file's bytes from an offset on. They stop coming once ctx ends.
type Reopen func(ctx context.Context, offset int64) (io.ReadCloser, error)

// Node is an open regular file or directory. Children are closed before their parent.
type Node interface {
	// Info describes the very thing that Read or List reads.
	Info() fs.FileInfo
	// Owner returns the name of the node's owner, or "" if it has none.
	Owner() string
	// Reachable reports whether everyone is known to be let through every directory above the node.
	Reachable() bool
	// Reader yields a file's bytes.
	io.Reader
	// From is a [Reopen] for the file. It may run beside Read, and may fail where Read does not.
	From(ctx context.Context, offset int64) (io.ReadCloser, error)
	// List returns the names in a directory.
	List() ([]string, error)
	// Child opens one of them.
	Child(name string) (Node, error)
	// Close frees the node. It cannot fail, since nothing was written.
	Close()
}
