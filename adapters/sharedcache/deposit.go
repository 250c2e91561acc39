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
)

const (
	draftPrefix = "upload-"
	// draftLife is the age at which a draft is taken for that of a node that was killed.
	draftLife = 24 * time.Hour
	// cleanupPatience is how long the removal of a draft may delay a cancellation.
	cleanupPatience = 5 * time.Second
)

// deposit copies the file into the cache, and reports whether another node got there first.
//
// The draft lies beside the entry's directory. A manager that starts takes any
// file inside for the entry, so half a copy there would be handed out to jobs.
func (u *upload) deposit(ctx context.Context) (overtaken bool, err error) {
	parent := path.Dir(u.dir())
	if err := u.store.mkdirAll(parent); err != nil {
		return false, err
	}
	u.sweep(parent)
	draft := path.Join(parent, draftPrefix+strconv.FormatUint(rand.Uint64(), 10))
	err = u.store.write(draft, u.content.copyTo)
	if err == nil {
		err = u.store.mkdirAll(u.dir())
	}
	if err == nil {
		err = u.store.rename(draft, path.Join(u.dir(), u.name))
		if errors.Is(err, fs.ErrExist) {
			return true, u.discard(ctx, draft)
		}
	}
	if err != nil {
		return false, errors.Join(err, u.discard(ctx, draft))
	}
	return false, nil
}

// sweep removes old drafts, which the manager's cleaner passes over. What it misses waits for the next upload.
func (u *upload) sweep(dir string) {
	files, _ := u.store.list(dir)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), draftPrefix) && time.Since(file.ModTime()) > draftLife {
			_ = u.store.remove(path.Join(dir, file.Name()))
		}
	}
}

// discard removes a file even if the upload was cancelled, or its connection has broken.
func (u *upload) discard(ctx context.Context, name string) error {
	err := u.store.remove(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupPatience)
		defer cancel()
		var fresh store
		if fresh, err = u.place.open(ctx); err == nil {
			defer fresh.close()
			err = fresh.remove(name)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s may be left behind: %w", name, err)
	}
	return nil
}
