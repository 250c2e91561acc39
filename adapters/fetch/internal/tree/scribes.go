package tree

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// mostScribes can outrun the one goroutine that makes the names.
	mostScribes = 4
	// mostDrafts bounds the files that wait for them, each with a descriptor and a buffer.
	mostDrafts = 32
	// smallSize is the most that one of those has.
	smallSize = 64 << 10
)

var smallBuffers = sync.Pool{New: func() any { return new([smallSize + 1]byte) }}

// draft is a file that has been made, and has yet to get its content.
type draft struct {
	name     string
	file     *os.File
	buffer   *[smallSize + 1]byte
	length   int
	modified time.Time
}

func (d *draft) finish() error {
	defer smallBuffers.Put(d.buffer)
	_, err := d.file.WriteAt(d.buffer[:d.length], 0)
	if err = cmp.Or(plain(err), stamp(d.file, d.modified), plain(d.file.Close())); err != nil {
		return fmt.Errorf("%.300q: %w", d.name, err)
	}
	return nil
}

// scribes fill small files on other cores, while the Writer makes the next. The zero value has none at work.
type scribes struct {
	drafts  chan draft
	working sync.WaitGroup
	failure atomic.Pointer[error]
}

// take returns the failure of an earlier draft, if there has been one.
func (s *scribes) take(d draft) error {
	if s.drafts == nil {
		drafts := make(chan draft, mostDrafts)
		for range min(max(runtime.GOMAXPROCS(0)-2, 1), mostScribes) {
			s.working.Go(func() { s.work(drafts) })
		}
		s.drafts = drafts
	}
	s.drafts <- d
	return s.err()
}

func (s *scribes) work(drafts <-chan draft) {
	for d := range drafts {
		if err := d.finish(); err != nil {
			s.failure.CompareAndSwap(nil, &err)
		}
	}
}

// wait returns once every file is whole.
func (s *scribes) wait() error {
	if s.drafts != nil {
		close(s.drafts)
		s.drafts = nil
		s.working.Wait()
	}
	return s.err()
}

func (s *scribes) err() error {
	if failure := s.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}
