package store

import (
	"time"

	"go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

const restAfter = 2 * time.Second

// unmapPages leaves the file's pages to the page cache. The file keeps the size of
// its fullest moment, all of which would otherwise count as the node's memory for ever.
func (s *Store) unmapPages() {
	_ = s.guard(func() error { // it is only for size
		return s.db.View(func(tx *bbolt.Tx) error { // during which bbolt cannot move the mapping
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, s.db.Info().Data, uintptr(tx.Size()), unix.MADV_DONTNEED)
			return nil
		})
	})
}
