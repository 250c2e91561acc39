package sim_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"testing"

	"bobbin/sim"
)

// likeTheCommand sets the runtime up as it is in "bobbin sim sweep" on one core.
func likeTheCommand(b *testing.B) {
	processors, percent, rate := runtime.GOMAXPROCS(1), debug.SetGCPercent(1600), runtime.MemProfileRate
	runtime.MemProfileRate = 0
	b.Cleanup(func() {
		runtime.GOMAXPROCS(processors)
		debug.SetGCPercent(percent)
		runtime.MemProfileRate = rate
	})
	b.ReportAllocs()
}

// BenchmarkSweep measures what "bobbin sim sweep" does on one core, the collector's work included:
// writing each seed's scenario, parsing it, and running it with every checker on.
func BenchmarkSweep(b *testing.B) {
	likeTheCommand(b)
	result := sim.Sweep(b.Context(), sim.SweepOptions{Seeds: uint64(b.N), Workers: 1})
	if len(result.Failures) > 0 {
		b.Fatal(result.Failures[0])
	}
	seconds := b.Elapsed().Seconds()
	b.ReportMetric(float64(result.Events)/seconds, "events/s")
	b.ReportMetric(100*float64(result.Heartbeats)/float64(result.Events), "%heartbeats")
	b.ReportMetric(result.SimulatedSeconds/seconds, "x-real-time")
}

// BenchmarkBusyNode measures one node that does little but start and end containers, which are the costliest events.
func BenchmarkBusyNode(b *testing.B) {
	likeTheCommand(b)
	scenario := fmt.Sprintf("cluster slots=16 heartbeat=100ms token-life=20s jitter=1\njob j user=alice tasks=%d runs=200ms", b.N)
	result, err := sim.Run("busy", []byte(scenario), sim.RunOptions{})
	if err != nil || result.Failure != nil {
		b.Fatal(err, result)
	}
	b.ReportMetric(float64(result.Events)/b.Elapsed().Seconds(), "events/s")
}
