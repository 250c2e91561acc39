package worker

import (
	"fmt"
	"io"
	"sync"
	"time"

	"bobbin/domain"
)

const progressInterval = 100 * time.Millisecond

// reportProgress returns a function that passes on the latest figures after a moment, so a download
// that stalls shows where it stands, and a short one writes nothing. Each line is one write, which a pipe keeps whole.
func reportProgress(out io.Writer, id domain.ResourceID) func(done, total int64) {
	var (
		mutex  sync.Mutex
		latest [2]int64
		due    bool
	)
	write := func() {
		mutex.Lock()
		figures := latest
		due = false
		mutex.Unlock()
		fmt.Fprintln(out, uint64(id), figures[0], figures[1])
	}
	return func(done, total int64) {
		mutex.Lock()
		defer mutex.Unlock()
		if latest = [2]int64{done, total}; !due {
			due = true
			time.AfterFunc(progressInterval, write)
		}
	}
}
