// Package slim gives back what a long-lived process needed only for its start, or for a burst of work.
package slim

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	interval = 2 * time.Second
	// A process is quiet if it allocates less than quietBytes in an interval, and has worked if it has allocated workBytes.
	quietBytes, workBytes = 256 << 10, 2 << 20
	// spareThreads are kept beside one for each processor: the runtime's own, and a few for system calls.
	spareThreads = 6
)

// Keep never returns. It spends nothing on a process that is busy.
func Keep() {
	time.Sleep(interval)
	debug.FreeOSMemory()
	unmapProgram()
	last := read("/gc/heap/allocs:bytes")
	slimmed := last
	for range time.Tick(interval) {
		now := read("/gc/heap/allocs:bytes")
		if now-last < quietBytes && now-slimmed > workBytes {
			endSpareThreads()
			runtime.GC() // a sync.Pool keeps its buffers through one collection
			debug.FreeOSMemory()
			slimmed = now
		}
		last = now
	}
}

func read(metric string) uint64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// endSpareThreads relies on the one way in which Go ends a thread: with a goroutine that has it locked.
func endSpareThreads() {
	for range int(read("/sched/threads/total:threads")) - runtime.GOMAXPROCS(0) - spareThreads {
		locked := make(chan struct{})
		go func() {
			runtime.LockOSThread()
			close(locked)
		}()
		<-locked
	}
}
