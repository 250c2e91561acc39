package tree

import (
	"cmp"
	"os"
	"runtime"
	"sync"
	"time"
)

const (
	// mostScribes can outrun the one goroutine that makes the names.
	mostScribes = 4
	// batchLength files are handed over together, since waking a scribe costs as much as filling one.
	batchLength = 16
	// batchBytes ends a batch sooner, so that large files go to different scribes.
	batchBytes = 1 << 20
	// mostBatches bounds the files that wait, each with a descriptor and perhaps a buffer.
	mostBatches = 3
)

// draft is a file that has been made, and has yet to get its content.
type draft struct {
	name     string
	size     int64
	modified time.Time
	file     *os.File
	fill     func() error
	// place is its turn among the tree's drafts.
	place int
}

// scribes fill files on other cores, while the Writer makes the next. The zero value has none at work.
type scribes struct {
	taken   int
	batch   []draft
	bytes   int64 // of the batch
	batches chan []draft
	working sync.WaitGroup

	mutex sync.Mutex
	// failure is that of the earliest draft, so that it does not depend on which scribe is quickest.
	failure  error
	failedAt int
}

func (s *scribes) take(d draft) {
	s.taken++
	d.place = s.taken
	s.batch = append(s.batch, d)
	if s.bytes += d.size; len(s.batch) == batchLength || s.bytes >= batchBytes {
		s.hire()
		s.batches <- s.batch
		s.batch, s.bytes = make([]draft, 0, batchLength), 0
	}
}

func (s *scribes) hire() {
	if s.batches != nil {
		return
	}
	batches := make(chan []draft, mostBatches)
	for range min(runtime.GOMAXPROCS(0), mostScribes) {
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
		if s.hasFailedBefore(d) {
			_ = d.file.Close()
		} else if err := cmp.Or(d.fill(), stamp(d.file, d.modified), plain(d.file.Close())); err != nil {
			s.fail(d, err)
		}
	}
}

func (s *scribes) hasFailedBefore(d draft) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.failure != nil && s.failedAt < d.place
}

func (s *scribes) fail(d draft, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.failure == nil || d.place < s.failedAt {
		s.failure, s.failedAt = blame(d.name, err), d.place
	}
}

// check spares the Writer more work once a draft has failed.
func (s *scribes) check() error {
	s.mutex.Lock()
	failed := s.failure != nil
	s.mutex.Unlock()
	if failed {
		return s.wait()
	}
	return nil
}

// wait returns once every file is whole, or has failed. It tells of a failure only once.
func (s *scribes) wait() (err error) {
	s.finish(s.batch)
	s.batch, s.bytes = nil, 0
	if s.batches != nil {
		close(s.batches)
		s.batches = nil
		s.working.Wait()
	}
	err, s.failure = s.failure, nil
	return err
}
