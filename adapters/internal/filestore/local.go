package filestore

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"time"

	"bobbin/adapters/internal/dfs"
)

// local is for file: URLs, which on a cluster lead to a mount that all nodes share. All that it writes is the node's.
type local struct{}

func (local) Stat(name string) (dfs.Status, error) {
	info, err := os.Stat(name)
	return dfs.Status{FileInfo: info}, err
}

func (local) List(dir string) (files []dfs.Status, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if info, gone := entry.Info(); gone == nil {
			files = append(files, dfs.Status{FileInfo: info})
		}
	}
	return files, err
}

func (local) ReadFrom(name string, _ dfs.Status, offset int64) (io.ReadCloser, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (l local) MkdirAll(dir string, mode fs.FileMode) error {
	err := os.Mkdir(dir, mode.Perm())
	if errors.Is(err, fs.ErrNotExist) {
		err = cmp.Or(l.MkdirAll(path.Dir(dir), 0o755), os.Mkdir(dir, mode.Perm()))
	}
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil
	case err != nil:
		return err
	default:
		return os.Chmod(dir, mode&^0o002) // only the node writes here, so tenants need not
	}
}

func (local) Write(name string, mode fs.FileMode, fill func(io.Writer) error) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil {
		err = errors.Join(file.Chmod(mode), file.Sync())
	}
	return errors.Join(err, file.Close())
}

// Rename goes by a link, since NFS has no rename that refuses to replace.
func (local) Rename(from, to string) error {
	if err := os.Link(from, to); err != nil {
		return err
	}
	return os.Remove(from)
}

func (local) Replace(from, to string) error {
	dir, err := os.Open(path.Dir(to))
	if err != nil {
		return err
	}
	defer dir.Close()
	return errors.Join(os.Rename(from, to), dir.Sync())
}

func (local) SetModified(name string, at time.Time) error { return os.Chtimes(name, at, at) }
func (local) Chmod(name string, mode fs.FileMode) error   { return os.Chmod(name, mode) }
func (local) Remove(name string) error                    { return os.Remove(name) }
func (local) Close()                                      {}

// SetGroup leaves the group that the kernel has given, which is the node's.
func (local) SetGroup(_, _ string) error { return nil }

func (local) SetReplication(string, uint16) error { return nil }
