package sharedcache

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path"
	"strconv"
	"strings"
	"time"

	"bobbin/adapters/internal/filestore"
)

const (
	draftPrefix = "upload-"
	// draftLife is the age at which a draft is taken for that of a node that was killed.
	draftLife = 24 * time.Hour
	// cleanupPatience is how long the removal of a draft may delay a cancellation.
	cleanupPatience = 5 * time.Second
)

// deposit copies the file into the cache, and reports whether another node got there first.
func (u *upload) deposit(ctx context.Context) (overtaken bool, err error) {
	bucket, isBucket := u.store.(filestore.Bucket)
	if !isBucket {
		return u.depositInTree(ctx, u.store.(filestore.Tree))
	}
	bucket.AbortDrafts(u.dir(), func(_ string, begun time.Time) bool { return time.Since(begun) > draftLife })
	entry := path.Join(u.dir(), u.name)
	if err = bucket.Create(entry, u.content.copyTo); errors.Is(err, fs.ErrExist) {
		return true, nil
	}
	return false, filestore.At(entry, err)
}

// depositInTree puts its draft beside the entry's directory. A manager that starts takes any
// file inside for the entry, so half a copy there would be handed out to jobs.
func (u *upload) depositInTree(ctx context.Context, tree filestore.Tree) (overtaken bool, err error) {
	parent := path.Dir(u.dir())
	if err := tree.MkdirAll(parent, dirMode); err != nil {
		return false, filestore.At(parent, err)
	}
	u.sweep(parent)
	draft := path.Join(parent, draftPrefix+strconv.FormatUint(rand.Uint64(), 10))
	err = filestore.At(draft, u.write(tree, draft))
	if err == nil {
		err = filestore.At(u.dir(), tree.MkdirAll(u.dir(), dirMode))
	}
	if err == nil {
		// To overwrite would change the entry's modification time, and fail every job that had been handed the old one.
		entry := path.Join(u.dir(), u.name)
		err = filestore.At(entry, tree.Rename(draft, entry))
		if errors.Is(err, fs.ErrExist) {
			return true, u.discard(ctx, draft)
		}
	}
	if err != nil {
		return false, errors.Join(err, u.discard(ctx, draft))
	}
	return false, nil
}

func (u *upload) write(tree filestore.Tree, draft string) error {
	if err := tree.Write(draft, draftMode, u.content.copyTo); err != nil {
		return err
	}
	// In this order: without the right to write, only HDFS's superuser can set a file's replication.
	if err := tree.SetReplication(draft, u.options.Replication); err != nil {
		return err
	}
	return tree.Chmod(draft, entryMode)
}

// sweep removes old drafts, which the manager's cleaner passes over. What it misses waits for the next upload.
func (u *upload) sweep(dir string) {
	files, _ := u.store.List(dir)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), draftPrefix) && time.Since(file.ModTime()) > draftLife {
			_ = u.store.Remove(path.Join(dir, file.Name()))
		}
	}
}

// discard removes a file even if the upload was cancelled, or its connection has broken.
func (u *upload) discard(ctx context.Context, name string) error {
	err := u.store.Remove(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupPatience)
		defer cancel()
		var fresh filestore.Store
		if fresh, err = u.open(ctx); err == nil {
			defer fresh.Close()
			err = fresh.Remove(name)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s may be left behind: %w", name, err)
	}
	return nil
}
