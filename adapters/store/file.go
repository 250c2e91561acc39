package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bbolterrors "go.etcd.io/bbolt/errors"

	"bobbin/adapters/internal/durable"
)

const (
	fileName = "state.db"
	// newFileTransaction is the id of the last transaction in a file to which nothing has been committed.
	newFileTransaction = 1
)

func openFile(dir *os.Root) (*bbolt.DB, error) {
	info, err := dir.Stat(fileName)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return createFile(dir)
	case err != nil:
		return nil, err
	case info.Size() < 2*int64(os.Getpagesize()): // bbolt would take an empty one for a new one
		return nil, fmt.Errorf("%w: it has only %d bytes", ErrDamaged, info.Size())
	}
	db, err := openBolt(dir, fileName)
	if err != nil {
		return nil, err
	}
	err = db.View(func(tx *bbolt.Tx) error {
		if info.Size() < tx.Size() {
			return fmt.Errorf("%w: it has %d of its %d bytes", ErrDamaged, info.Size(), tx.Size())
		}
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// createFile names the file only once it is whole, so that a short one is always damage, never a crash at the first start.
func createFile(dir *os.Root) (*bbolt.DB, error) {
	const unfinished = fileName + durable.Unfinished
	if err := dir.RemoveAll(unfinished); err != nil {
		return nil, err
	}
	db, err := openBolt(dir, unfinished)
	if err != nil {
		return nil, err
	}
	if err := durable.Finish(dir, fileName); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// openBolt has the free list stored. Otherwise bbolt rebuilds it on a goroutine of its own, where damage ends the process.
func openBolt(dir *os.Root, name string) (db *bbolt.DB, err error) {
	var file *os.File
	defer func() {
		if db == nil && err == nil { // a panic has left the file locked
			_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
			file.Close()
		}
	}()
	db, err = bbolt.Open(name, 0o600, &bbolt.Options{
		Timeout: time.Second, FreelistType: bbolt.FreelistMapType,
		OpenFile: func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
			file, err = dir.OpenFile(name, flag, mode)
			return file, err
		},
	})
	switch {
	case errors.Is(err, bbolterrors.ErrTimeout):
		err = errors.New("another process has it open")
	case errors.Is(err, bbolterrors.ErrInvalid), errors.Is(err, bbolterrors.ErrChecksum):
		err = fmt.Errorf("%w: %w", ErrDamaged, err)
	case errors.Is(err, bbolterrors.ErrVersionMismatch):
		err = fmt.Errorf("%w: %w", ErrNewer, err)
	}
	return db, err
}
