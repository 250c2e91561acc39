// Package memtrim keeps a long-lived process's heap small, and gives back what it needed only for its start, or for a burst of work.
package memtrim

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	interval = 2 * time.Second
	// A process is quiet if it allocates less than quietBytes in an interval, and has worked if it has allocated workBytes.
	quietBytes, workBytes = 256 << 10, 2 << 20
	// garbagePercent is less than Go's default, since a worker's memory is for its jobs, and a small heap is quickly collected.
	garbagePercent = 25
)

// Start should come early, since what a start keeps lies scattered among its garbage, and holds those pages for good.
func Start() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(garbagePercent)
	}
	go run()
}

// run trims no process that is busy, but for the first time.
func run() {
	var last, trimmed uint64
	for range time.Tick(interval) {
		now := allocated()
		if trimmed == 0 || now-last < quietBytes && now-trimmed > workBytes {
			runtime.GC() // a sync.Pool keeps its buffers through one collection
			debug.FreeOSMemory()
			trimmed = now
		}
		last = now
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
