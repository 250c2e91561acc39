// Package filestore opens the file systems that the node writes to, for logs and for the shared cache.
package filestore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"time"

	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/fsconf"
)

// Store is one task's use of a file system. Its errors wrap those of package fs, and need not name the path.
type Store interface {
	Stat(name string) (dfs.Status, error)
	List(dir string) ([]dfs.Status, error)
	// ReadFrom opens a file that Stat or List has described, at an offset within it.
	ReadFrom(name string, described dfs.Status, offset int64) (io.ReadCloser, error)
	// MkdirAll leaves alone a directory that exists. No umask applies.
	MkdirAll(dir string, mode fs.FileMode) error
	// Write makes a new file.
	Write(name string, mode fs.FileMode, fill func(io.Writer) error) error
	Chmod(name string, mode fs.FileMode) error
	SetGroup(name, group string) error
	SetModified(name string, modified time.Time) error
	SetReplication(name string, copies uint16) error
	// Rename fails with [fs.ErrExist] if the new name is taken, and Replace overwrites.
	Rename(from, to string) error
	Replace(from, to string) error
	Remove(name string) error
	Close()
}

// Locate returns where a path or URL really is, or why nothing can be written there. It connects to nothing.
func Locate(pathOrURL string, settings fsconf.Settings) (fsconf.Place, error) {
	place, err := dfs.Locate(pathOrURL, settings)
	switch {
	case err != nil:
	case !path.IsAbs(place.Path):
		err = fmt.Errorf("%q is not an absolute path", pathOrURL)
	case place.Scheme == "hdfs":
		_, err = fsconf.RPC.Addresses(place.Authority, settings)
	case place.Scheme != "file":
		err = fmt.Errorf("%s has the scheme %q, and only hdfs, viewfs and file can be written", pathOrURL, place.Scheme)
	}
	place.Path = path.Clean(place.Path)
	return place, err
}

// Client opens stores. It is safe for concurrent use.
type Client struct{ hdfs *dfs.Client }

// New returns a Client whose calls may each go unanswered for as long as stall.
func New(settings fsconf.Settings, stall time.Duration) Client {
	hdfs := dfs.New(dfs.Options{Settings: settings, Stall: stall})
	hdfs.Close() // uploads are rare, and the next may be another user's, so no connection is worth keeping
	return Client{hdfs: hdfs}
}

// Open takes a place that [Locate] has returned.
func (c Client) Open(ctx context.Context, place fsconf.Place, who dfs.Identity) (Store, error) {
	if place.Scheme == "file" {
		return local{}, nil
	}
	return c.hdfs.Open(ctx, place.Authority, who)
}

// At adds the path to a Store's error, unless that has it.
func At(name string, err error) error {
	if _, named := errors.AsType[*fs.PathError](err); err == nil || named {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}
