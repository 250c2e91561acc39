package s3

import (
	"bobbin/adapters/internal/dfs"

	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"

	"bobbin/adapters/fetch/internal/source"
)

// directory is the keys that share a prefix.
type directory struct {
	source.Unowned
	ctx    context.Context
	bucket *bucket
	prefix string
	info   fs.FileInfo
	// isDir has every child's name. It is nil until load.
	isDir map[string]bool
}

func (b *bucket) newDirectory(ctx context.Context, key string, modified int64) *directory {
	info := dfs.Describe(path.Base(key), fs.ModeDir|0o777, 0, time.UnixMilli(modified))
	return &directory{ctx: ctx, bucket: b, prefix: key + "/", info: info}
}

// load lists the children, and reports whether any key has the prefix.
func (d *directory) load() (exists bool, err error) {
	d.isDir = map[string]bool{}
	for found := range d.bucket.client.ListObjectsIter(d.ctx, d.bucket.name, minio.ListObjectsOptions{Prefix: d.prefix, FetchOwner: new(false)}) {
		if found.Err != nil {
			return false, explain(found.Err)
		}
		exists = true
		if found.Key == d.prefix { // the marker that keeps an empty directory
			continue
		}
		name, isDir := strings.CutSuffix(strings.TrimPrefix(found.Key, d.prefix), "/")
		if was, seen := d.isDir[name]; seen && was != isDir {
			return false, fmt.Errorf("%q is both an object and a directory", d.prefix+name)
		}
		d.isDir[name] = isDir
		if len(d.isDir) > source.MaxChildren {
			return false, source.ErrTooManyChildren
		}
	}
	return exists, context.Cause(d.ctx) // the library ends a cancelled listing as if it were whole
}

func (d *directory) Info() fs.FileInfo { return d.info }

func (*directory) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }

func (d *directory) List() ([]string, error) {
	if d.isDir == nil {
		if _, err := d.load(); err != nil {
			return nil, err
		}
	}
	return slices.Sorted(maps.Keys(d.isDir)), nil
}

func (d *directory) Child(name string) (source.Node, error) {
	if d.isDir[name] {
		return d.bucket.newDirectory(d.ctx, d.prefix+name, 0), nil
	}
	return d.bucket.openObject(d.ctx, d.prefix+name)
}

func (*directory) Close() {}
