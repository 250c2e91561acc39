package aggregator

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"time"

	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/fsconf"
)

// store is the part of a [dfs.Session] that an upload needs.
type store interface {
	Stat(name string) (dfs.Status, error)
	List(dir string) ([]dfs.Status, error)
	MkdirAll(dir string, mode fs.FileMode) error
	Chmod(name string, mode fs.FileMode) error
	SetGroup(name, group string) error
	Write(name string, mode fs.FileMode, fill func(io.Writer) error) error
	SetModified(name string, modified time.Time) error
	Replace(from, to string) error
	Remove(name string) error
	Close()
}

func (a *Aggregator) open(ctx context.Context, root fsconf.Place, who dfs.Identity) (store, error) {
	if root.Scheme == "file" {
		return localStore{}, nil
	}
	return a.hdfs.Open(ctx, root.Authority, who)
}

// localStore is a root under a file: URL. Everything in it is the node's.
type localStore struct{}

func (localStore) Stat(name string) (dfs.Status, error) {
	info, err := os.Stat(name)
	return dfs.Status{FileInfo: info}, err
}

func (localStore) List(dir string) (files []dfs.Status, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if info, gone := entry.Info(); gone == nil {
			files = append(files, dfs.Status{FileInfo: info})
		}
	}
	return files, err
}

func (localStore) MkdirAll(dir string, mode fs.FileMode) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.Chmod(dir, mode&^0o002) // only the node writes here, so tenants need not
}

func (localStore) Write(name string, mode fs.FileMode, fill func(io.Writer) error) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil {
		err = errors.Join(file.Chmod(mode), file.Sync())
	}
	return errors.Join(err, file.Close())
}

func (localStore) Replace(from, to string) error {
	dir, err := os.Open(path.Dir(to))
	if err != nil {
		return err
	}
	defer dir.Close()
	return errors.Join(os.Rename(from, to), dir.Sync())
}

func (localStore) SetModified(name string, at time.Time) error { return os.Chtimes(name, at, at) }
func (localStore) Chmod(name string, mode fs.FileMode) error   { return os.Chmod(name, mode) }
func (localStore) Remove(name string) error                    { return os.Remove(name) }
func (localStore) Close()                                      {}

// SetGroup leaves the group that the kernel has given, which is the node's.
func (localStore) SetGroup(_, _ string) error { return nil }
