package aggregator

import (
	"context"
	"errors"
	"io"
	"math"
	"path"
	"strconv"
	"time"

	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/filestore"
)

var errShorter = errors.New("an earlier attempt has saved more")

// depositInBucket writes under the final name, since a store renames by copying. It returns the name.
func (u *upload) depositInBucket(ctx context.Context, files filestore.Bucket, dir string) (string, error) {
	present, err := files.List(dir)
	if err != nil {
		return "", filestore.At(dir, err)
	}
	own := u.options.ownNames()
	files.AbortDrafts(dir, func(name string, _ time.Time) bool { return own.MatchString(name) })
	// A store sets an object's time itself, so the stamp by which a repetition knows its file is a label.
	label, earlier := "", map[string]bool{}
	if !u.isRolling() {
		label = strconv.FormatInt(u.Stamp.UnixMilli(), 10)
		for _, file := range present {
			if name := path.Join(dir, file.Name()); own.MatchString(file.Name()) {
				found, err := files.Label(name)
				if err != nil {
					return "", filestore.At(name, err)
				}
				earlier[file.Name()] = found == label
			}
		}
	}
	isEarlier := func(file dfs.Status) bool { return earlier[file.Name()] }
	// The name depends on the size, which is known only at the end. Nearly always the first guess is right.
	for size := int64(math.MaxInt64); ; {
		name := u.nameAmong(present, isEarlier, size)
		err := files.Put(path.Join(dir, name), label, func(out io.Writer) (err error) {
			size, err = u.writeTo(ctx, out)
			if err == nil && earlier[name] && u.nameAmong(present, isEarlier, size) != name {
				earlier[name] = false
				return errShorter
			}
			return err
		})
		if err == nil {
			u.dropOldest(files, dir, name, present)
		}
		if !errors.Is(err, errShorter) {
			return path.Join(dir, name), filestore.At(path.Join(dir, name), err)
		}
	}
}
