// Package buckets downloads from object stores, with the node's credentials, what the site has opened to jobs.
package buckets

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/objects"
	"bobbin/adapters/internal/objects/bucket"
)

// Scheme is one of an object store's.
type Scheme struct {
	Name   string
	Stores *objects.Client
	Access objects.Access
}

// Open implements [source.Scheme]. As in Hadoop, any object may be PUBLIC.
func (s Scheme) Open(ctx context.Context, request source.Request) (source.Node, error) {
	place := fsconf.Place{Scheme: s.Name, Authority: request.Authority, Path: path.Clean(request.Path)}
	if !path.IsAbs(place.Path) {
		place.Path = path.Join("/user", request.User, place.Path)
	}
	if err := s.Access.Check(place); err != nil {
		return nil, err
	}
	b, err := s.Stores.Bucket(place)
	if err != nil {
		return nil, err
	}
	at := location{ctx: ctx, bucket: b, access: s.Access, place: place}
	object, err := at.openObject()
	if !errors.Is(err, fs.ErrNotExist) {
		return object, err
	}
	// A directory is only a prefix of keys, and has no time to compare.
	d := at.newDirectory(request.Modified)
	if exists, err := d.load(); err != nil {
		return nil, err
	} else if !exists {
		return nil, fs.ErrNotExist
	}
	return d, nil
}

// location is a place that has passed the check of access.
type location struct {
	ctx    context.Context
	bucket bucket.Bucket
	access objects.Access
	place  fsconf.Place
}

func (l location) openObject() (source.Node, error) {
	if l.place.Path == "/" {
		return nil, fs.ErrNotExist
	}
	content, err := l.bucket.Open(l.ctx, l.place.Path[1:])
	if err != nil {
		return nil, err
	}
	file := &source.File{Status: dfs.Describe(path.Base(l.place.Path), 0o666, content.Size, content.Modified)}
	file.Body, file.Checksum = content.Body, (*source.Checksum)(content.Checksum)
	if content.Version != "" {
		file.AllowRanges(l.ctx, func(ctx context.Context, offset int64) (io.ReadCloser, error) {
			return l.bucket.ReadFrom(ctx, content.Object, offset)
		})
	}
	return file, nil
}
