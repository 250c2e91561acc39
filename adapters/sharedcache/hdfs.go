package sharedcache

import (
	"context"
	"io"
	"io/fs"

	"bobbin/adapters/internal/dfs"
)

// hdfsStore is one upload's session.
type hdfsStore struct {
	session     *dfs.Session
	replication uint16
}

func openHDFS(ctx context.Context, authority string, options Options) (store, error) {
	files := dfs.New(dfs.Options{Settings: options.FileSystems, Stall: options.Stall})
	files.Close() // uploads are too rare to keep a connection for
	session, err := files.Open(ctx, authority, dfs.Identity{User: options.User, Login: options.login})
	return hdfsStore{session: session, replication: options.Replication}, err
}

func (s hdfsStore) close() { s.session.Close() }

func (s hdfsStore) list(dir string) (files []fs.FileInfo, err error) {
	entries, err := s.session.List(dir)
	for _, entry := range entries {
		files = append(files, entry)
	}
	return files, at(dir, err)
}

func (s hdfsStore) mkdirAll(dir string) error { return at(dir, s.session.MkdirAll(dir, dirMode)) }

func (s hdfsStore) remove(name string) error { return at(name, s.session.Remove(name)) }

func (s hdfsStore) write(name string, fill func(io.Writer) error) error {
	if err := s.session.Write(name, draftMode, fill); err != nil {
		return at(name, err)
	}
	// In this order: without the right to write, only HDFS's superuser can set a file's replication.
	if err := s.session.SetReplication(name, s.replication); err != nil {
		return at(name, err)
	}
	return at(name, s.session.Chmod(name, entryMode))
}

// rename never overwrites. That would change the entry's modification time, and fail every job that had been handed the old one.
func (s hdfsStore) rename(from, to string) error { return at(to, s.session.Rename(from, to)) }

func at(name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: "at", Path: name, Err: err}
}
