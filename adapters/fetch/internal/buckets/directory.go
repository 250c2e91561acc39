package buckets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/objects"
)

// directory is the keys that share a prefix.
type directory struct {
	source.Unowned
	location
	info fs.FileInfo
	// isDir has every child's name. It is nil until load.
	isDir map[string]bool
}

func (l location) newDirectory(modified int64) *directory {
	return &directory{location: l, info: dfs.Describe(path.Base(l.place.Path), fs.ModeDir|0o777, 0, time.UnixMilli(modified))}
}

// load lists the children, and reports whether any key has the prefix.
func (d *directory) load() (exists bool, _ error) {
	d.isDir = map[string]bool{}
	prefix := objects.PrefixOf(d.place.Path)
	for found, err := range d.bucket.List(d.ctx, prefix) {
		if err != nil {
			return false, err
		}
		exists = true
		if found.Key == prefix { // the marker that keeps an empty directory
			continue
		}
		name, isDir := strings.CutSuffix(strings.TrimPrefix(found.Key, prefix), "/")
		if was, seen := d.isDir[name]; seen && was != isDir {
			return false, fmt.Errorf("%q is both an object and a directory", prefix+name)
		}
		d.isDir[name] = isDir
		if len(d.isDir) > source.MaxChildren {
			return false, source.ErrTooManyChildren
		}
	}
	return exists, nil
}

func (d *directory) Info() fs.FileInfo { return d.info }

func (*directory) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }

func (*directory) From(context.Context, int64) (io.ReadCloser, error) {
	return nil, errors.ErrUnsupported
}

func (d *directory) List() ([]string, error) {
	if d.isDir == nil {
		if _, err := d.load(); err != nil {
			return nil, err
		}
	}
	return slices.Sorted(maps.Keys(d.isDir)), nil
}

// Child checks the access again, since a tenant may have made a key that some store reads as a way up.
func (d *directory) Child(name string) (source.Node, error) {
	child := d.location
	child.place.Path = path.Join(d.place.Path, name)
	if err := d.access.Check(child.place); err != nil {
		return nil, err
	}
	if d.isDir[name] {
		return child.newDirectory(0), nil
	}
	return child.openObject()
}

func (*directory) Close() {}
