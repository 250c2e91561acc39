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
	// batchLength files are handed over together, since waking a scribe costs as much as filling one.
	batchLength = 16
	// mostBatches bounds the files that wait, each with a descriptor and a buffer.
	mostBatches = 3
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
	batch   []draft
	batches chan []draft
	working sync.WaitGroup
	failure atomic.Pointer[error]
}

// take returns the failure of an earlier draft, if there has been one.
func (s *scribes) take(d draft) error {
	if s.batch = append(s.batch, d); len(s.batch) == batchLength {
		s.hire()
		s.batches <- s.batch
		s.batch = make([]draft, 0, batchLength)
	}
	return s.err()
}

func (s *scribes) hire() {
	if s.batches != nil {
		return
	}
	batches := make(chan []draft, mostBatches)
	for range min(max(runtime.GOMAXPROCS(0)-2, 1), mostScribes) {
		s.working.Go(func() {
			for batch := range batches {
				s.finish(batch)
			}
		})
	}
	s.batches = batches
}

func (s *scribes) finish(batch []draft) {
	for _, d := range batch {
		if err := d.finish(); err != nil {
			s.failure.CompareAndSwap(nil, &err)
		}
	}
}

// wait returns once every file is whole.
func (s *scribes) wait() error {
	s.finish(s.batch)
	s.batch = nil
	if s.batches != nil {
		close(s.batches)
		s.batches = nil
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
