package store

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"

	"go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// wipeAfter gathers the commits of a busy moment into one pass over the file.
const wipeAfter = time.Second

// planWipe follows each commit, since a page that it has freed may hold a launch's secrets. The mutex is held.
func (s *Store) planWipe() {
	if s.wiper == nil {
		s.wiper = time.AfterFunc(wipeAfter, func() {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			_ = s.wipe() // the next commit plans another
		})
	}
}

// wipe does what was planned. The zeros need no sync of their own, since every start commits, and so wipes again. The mutex is held.
func (s *Store) wipe() error {
	if s.wiper == nil {
		return nil
	}
	s.wiper.Stop()
	s.wiper = nil
	if s.unsure {
		return nil
	}
	return s.guard(func() error {
		return s.db.View(func(tx *bbolt.Tx) error {
			defer letGoOfPages(tx)
			return zeroUnusedPages(tx, s.file)
		})
	})
}

// letGoOfPages follows a look at every page, which would keep the file at its largest in the node's memory for good.
// The mapping is never shorter than the transaction, which also keeps it from moving.
func letGoOfPages(tx *bbolt.Tx) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, tx.DB().Info().Data, uintptr(tx.Size()), unix.MADV_DONTNEED) // it is only advice
}

// zeroUnusedPages includes those beyond the last commit's, which one that failed may have written.
func zeroUnusedPages(tx *bbolt.Tx, file *os.File) error {
	size := tx.DB().Info().PageSize
	page, zeros := make([]byte, size), make([]byte, size)
	for id := metaPages; ; id++ {
		if info, err := tx.Page(id); err != nil {
			return err
		} else if info != nil && info.Type != "free" {
			id += info.OverflowCount
			continue
		}
		at := int64(id) * int64(size)
		if _, err := file.ReadAt(page, at); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if !bytes.Equal(page, zeros) {
			if _, err := file.WriteAt(zeros, at); err != nil {
				return err
			}
		}
	}
}
