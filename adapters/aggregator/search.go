package aggregator

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/filestore"
	"bobbin/ports"
)

// mostSearches bounds the memory of readers, whose files are tenants'.
const mostSearches = 16

// search is one reading of a container's saved logs.
type search struct {
	*Aggregator
	ports.SavedScope
	admit func(viewers string) error
	visit func(ports.SavedLog, io.Reader) error
}

// ReadSaved implements [ports.SavedLogs].
func (a *Aggregator) ReadSaved(ctx context.Context, scope ports.SavedScope, admit func(string) error, visit func(ports.SavedLog, io.Reader) error) error {
	if !fs.ValidPath(scope.User) || strings.Contains(scope.User, "/") {
		return nil
	}
	select {
	case a.searches <- struct{}{}:
		defer func() { <-a.searches }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	s := &search{Aggregator: a, SavedScope: scope, admit: admit, visit: visit}
	for _, layout := range []Layout{Plain, ByFormat, Buckets} { // the cluster may have been upgraded since an upload
		if cmp.Or(a.options.Layout, layout) != layout {
			continue
		}
		if err := s.inLayout(ctx, layout); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) inLayout(ctx context.Context, layout Layout) error {
	location := s.options.locationIn(layout)
	root, err := filestore.Locate(location.Root, s.options.FileSystems)
	if err != nil {
		return nil // so nothing has been saved there
	}
	who := dfs.Identity{User: s.options.User, Login: s.login}
	if s.login == nil { // so HDFS takes any name, and the node's need be in no group
		who.User = s.User
	}
	files, err := s.stores.Open(ctx, root, who)
	if err != nil {
		return err
	}
	defer files.Close()
	dir := path.Join(root.Path, s.User, layout.appDir(location.Suffix, s.Container.App()))
	present, err := files.List(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	own := s.options.ownNames()
	slices.SortStableFunc(present, func(a, b dfs.Status) int { return a.ModTime().Compare(b.ModTime()) })
	for _, status := range present {
		if err == nil && own.MatchString(status.Name()) && status.Mode().IsRegular() {
			err = s.inFile(savedFile{Status: status, window: &window{ctx: ctx, files: files, name: path.Join(dir, status.Name()), status: status}})
		}
	}
	return filestore.At(dir, err)
}

func (s *search) inFile(file savedFile) error {
	defer file.close()
	if s.options.Format == Indexed {
		return s.readIndexed(file)
	}
	return s.readTFile(file)
}

type savedFile struct {
	dfs.Status
	*window
}

// window reads a remote file at any offset. It opens the file again only when a read does not follow the last.
type window struct {
	ctx    context.Context
	files  filestore.Store
	name   string
	status dfs.Status

	open io.ReadCloser
	next int64
}

func (w *window) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 || offset >= w.status.Size() || w.ctx.Err() != nil {
		return 0, cmp.Or(context.Cause(w.ctx), io.EOF)
	}
	if w.open == nil || offset != w.next {
		w.close()
		if w.open, err = w.files.ReadFrom(w.name, w.status, offset); err != nil {
			w.open = nil
			return 0, err
		}
	}
	n, err = io.ReadFull(w.open, p[:min(int64(len(p)), w.status.Size()-offset)])
	if w.next = offset + int64(n); err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (w *window) close() {
	if w.open != nil {
		w.open.Close()
	}
}
