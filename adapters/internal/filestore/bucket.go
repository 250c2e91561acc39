package filestore

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/objects"
	"bobbin/adapters/internal/objects/bucket"
)

// Bucket is a [Store] without directories, owners or renaming. In their place it can make a file appear whole.
type Bucket struct {
	ctx    context.Context
	bucket bucket.Bucket
}

func keyOf(name string) string { return strings.TrimPrefix(name, "/") }

// Stat implements [Store], for files alone.
func (b Bucket) Stat(name string) (dfs.Status, error) {
	object, err := b.bucket.Stat(b.ctx, keyOf(name))
	return dfs.Status{FileInfo: objectInfo{object}}, err
}

// List implements [Store]. It leaves out directories, and takes one that is missing for empty.
func (b Bucket) List(dir string) (files []dfs.Status, _ error) {
	for object, err := range b.bucket.List(b.ctx, objects.PrefixOf(dir)) {
		switch {
		case err != nil:
			return nil, err
		case len(files) == dfs.MaxListing:
			return nil, fmt.Errorf("it has more than %d files", dfs.MaxListing)
		case !strings.HasSuffix(object.Key, "/"):
			files = append(files, dfs.Status{FileInfo: objectInfo{object}})
		}
	}
	return files, nil
}

// ReadFrom implements [Store].
func (b Bucket) ReadFrom(_ string, described dfs.Status, offset int64) (io.ReadCloser, error) {
	object, _ := described.Sys().(bucket.Object)
	return b.bucket.ReadFrom(b.ctx, object, offset)
}

// Remove implements [Store].
func (b Bucket) Remove(name string) error { return b.bucket.Remove(b.ctx, keyOf(name)) }

// Close implements [Store].
func (Bucket) Close() {}

// Put makes or replaces a file, which keeps a label of letters and digits. If fill fails, nothing changes.
func (b Bucket) Put(name, label string, fill func(io.Writer) error) error {
	return objects.Put(b.ctx, b.bucket, bucket.Target{Key: keyOf(name), Label: label}, fill)
}

// Create is Put for a new file. It fails with [fs.ErrExist] if the name is taken.
func (b Bucket) Create(name string, fill func(io.Writer) error) error {
	return objects.Put(b.ctx, b.bucket, bucket.Target{Key: keyOf(name), Exclusive: true}, fill)
}

// Label returns the one that a file was put with.
func (b Bucket) Label(name string) (string, error) {
	object, err := b.bucket.Stat(b.ctx, keyOf(name))
	return objects.LabelOf(object), err
}

// AbortDrafts drops what killed processes have left of uploads to a directory.
// It needs rights that no upload does, so its failure is none of the caller's.
func (b Bucket) AbortDrafts(dir string, abandoned func(name string, begun time.Time) bool) {
	_ = b.bucket.AbortDrafts(b.ctx, objects.PrefixOf(dir), func(key string, begun time.Time) bool { return abandoned(path.Base(key), begun) })
}

type objectInfo struct{ object bucket.Object }

func (i objectInfo) Name() string       { return path.Base(i.object.Key) }
func (i objectInfo) Size() int64        { return i.object.Size }
func (objectInfo) Mode() fs.FileMode    { return 0o666 }
func (i objectInfo) ModTime() time.Time { return i.object.Modified }
func (objectInfo) IsDir() bool          { return false }
func (i objectInfo) Sys() any           { return i.object }
