// Package filestore opens the file systems that the node writes to, for logs and for the shared cache.
package filestore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/objects"
	"bobbin/adapters/internal/objects/bucket"
)

const defaultStall = 2 * time.Minute

// Store is one task's use of a file system. It is a [Tree] or a [Bucket], which are written in different ways.
// Its errors wrap those of package fs, and need not name the path.
type Store interface {
	Stat(name string) (dfs.Status, error)
	List(dir string) ([]dfs.Status, error)
	// ReadFrom opens a file that Stat or List has described, at an offset within it.
	ReadFrom(name string, described dfs.Status, offset int64) (io.ReadCloser, error)
	Remove(name string) error
	Close()
}

// Tree is a Store with directories and owners, where a file is made whole under one name and then given another.
type Tree interface {
	Store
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
}

// Locate returns where a path or URL really is, or why nothing can be written there. It connects to nothing.
func Locate(pathOrURL string, settings fsconf.Settings) (fsconf.Place, error) {
	place, err := dfs.Locate(pathOrURL, settings)
	switch {
	case err != nil:
	case objects.Holds(place) && (place.Path == "" || path.IsAbs(place.Path)):
		place.Path = cmp.Or(place.Path, "/")
	case !path.IsAbs(place.Path):
		err = fmt.Errorf("%q is not an absolute path", pathOrURL)
	case place.Scheme == "hdfs":
		_, err = fsconf.RPC.Addresses(place.Authority, settings)
	case place.Scheme != "file":
		err = fmt.Errorf("%s has the scheme %q, and only hdfs, viewfs, file, %s can be written", pathOrURL, place.Scheme, strings.Join(objects.Schemes(), ", "))
	}
	place.Path = path.Clean(place.Path)
	return place, err
}

// Client opens stores. It is safe for concurrent use.
type Client struct {
	hdfs    *dfs.Client
	buckets *objects.Client
}

// New returns a Client whose calls may each go unanswered for as long as stall.
func New(settings fsconf.Settings, stall time.Duration) Client {
	hdfs := dfs.New(dfs.Options{Settings: settings, Stall: stall})
	hdfs.Close() // uploads are rare, and the next may be another user's, so no connection is worth keeping
	return Client{hdfs: hdfs, buckets: objects.New(settings, cmp.Or(stall, defaultStall))}
}

// Check says why nothing can be written at a path or URL, if the settings show that. It connects to nothing.
func Check(pathOrURL string, settings fsconf.Settings) error {
	place, err := Locate(pathOrURL, settings)
	if err != nil || !objects.Holds(place) {
		return err
	}
	b, err := objects.New(settings, defaultStall).Bucket(place)
	if err == nil {
		_, err = b.Begin(bucket.Target{})
	}
	return err
}

// Open takes a place that [Locate] has returned. An object store sees the node, whoever it acts for.
func (c Client) Open(ctx context.Context, place fsconf.Place, who dfs.Identity) (Store, error) {
	if place.Scheme == "file" {
		return local{}, nil
	}
	if objects.Holds(place) {
		b, err := c.buckets.Bucket(place)
		return Bucket{ctx: ctx, bucket: b}, err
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
