package sharedcache

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
)

// localStore is a cache under a file: URL, which on a cluster is a mount that all nodes share.
type localStore struct{}

func (localStore) list(dir string) ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, gone := entry.Info(); gone == nil {
			files = append(files, info)
		}
	}
	return files, err
}

func (s localStore) mkdirAll(dir string) error {
	err := os.Mkdir(dir, dirMode)
	if errors.Is(err, fs.ErrNotExist) {
		if err = s.mkdirAll(path.Dir(dir)); err == nil {
			err = os.Mkdir(dir, dirMode)
		}
	}
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil
	case err != nil:
		return err
	default:
		return os.Chmod(dir, dirMode) // whatever the umask
	}
}

func (localStore) write(name string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, draftMode)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil {
		err = errors.Join(file.Chmod(entryMode), file.Sync())
	}
	return errors.Join(err, file.Close())
}

// rename goes by a link, since NFS has no rename that refuses to replace.
func (localStore) rename(from, to string) error {
	if err := os.Link(from, to); err != nil {
		return err
	}
	return os.Remove(from)
}

func (localStore) remove(name string) error { return os.Remove(name) }

func (localStore) close() {}
