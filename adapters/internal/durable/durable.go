// Package durable writes the node's private files so that a crash leaves the old content or the new.
package durable

import (
	"errors"
	"os"
)

// Unfinished ends the name of a file until it is whole.
const Unfinished = ".new"

// Replace writes a file beside name, and then gives it that name.
func Replace(dir *os.Root, name string, content []byte) error {
	if err := dir.Remove(name + Unfinished); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := Overwrite(dir, name+Unfinished, content); err != nil {
		return err
	}
	return Finish(dir, name)
}

// Overwrite writes in place, and so keeps the blocks that the file has. A crash may leave part of it.
func Overwrite(dir *os.Root, name string, content []byte) error {
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}

// Finish gives an unfinished file its name.
func Finish(dir *os.Root, name string) error {
	parent, err := dir.Open(".")
	if err != nil {
		return err
	}
	return errors.Join(dir.Rename(name+Unfinished, name), parent.Sync(), parent.Close())
}
