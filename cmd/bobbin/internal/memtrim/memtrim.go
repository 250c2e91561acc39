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
	// longestRest is for what expires. That allocates nothing, so no collection would notice it.
	longestRest = 20 * time.Second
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

func run() {
	var t trimmer
	for range time.Tick(interval) {
		switch t.next(allocated()) {
		case afterWork:
			runtime.GC() // a sync.Pool keeps its buffers through one collection
			debug.FreeOSMemory()
		case afterRest:
			debug.FreeOSMemory()
		case notNow:
		}
	}
}

type trim int

const (
	notNow trim = iota
	afterWork
	afterRest
)

// trimmer decides when to trim, by the bytes that have ever been allocated.
type trimmer struct {
	last, trimmed uint64
	rested        time.Duration
}

// next is called once an interval. It trims no process that is busy, but for the first time.
func (t *trimmer) next(allocated uint64) trim {
	isQuiet := allocated-t.last < quietBytes
	t.last, t.rested = allocated, t.rested+interval
	switch {
	case t.trimmed == 0 || isQuiet && allocated-t.trimmed > workBytes:
		t.trimmed, t.rested = allocated, 0
		return afterWork
	case isQuiet && t.rested >= longestRest:
		t.rested = 0
		return afterRest
	default:
		return notNow
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
