package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

var (
	// ErrDamaged means that the file's bytes are not those that were written. A failure to reach them is not damage.
	ErrDamaged = errors.New("the file is damaged")
	// ErrNewer means that the file is sound, and holds what this release cannot read.
	ErrNewer = errors.New("a newer Bobbin wrote it")
)

// SetAside gives a store that is not open a new name, which it returns, so that the next [Open] makes an empty one.
func SetAside(dir *os.Root, now time.Time) (string, error) {
	// bbolt takes a page that the disk cannot read for a bad one, but the disk may recover.
	if err := readThrough(dir); err != nil {
		return "", err
	}
	name, err := unusedName(dir, fileName+".damaged-"+now.UTC().Format("20060102T150405Z"))
	if err != nil {
		return "", err
	}
	return dir.Name() + "/" + name, dir.Rename(fileName, name)
}

func readThrough(dir *os.Root) error {
	file, err := dir.Open(fileName)
	if err != nil {
		return fmt.Errorf("%s: %w", dir.Name(), err)
	}
	defer file.Close()
	_, err = io.Copy(io.Discard, file)
	return err
}

func unusedName(dir *os.Root, stem string) (string, error) {
	for name, n := stem, 2; ; name, n = fmt.Sprint(stem, "-", n), n+1 {
		if _, err := dir.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			return name, nil
		} else if err != nil {
			return "", err
		}
	}
}
