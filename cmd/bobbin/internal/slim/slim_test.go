package slim

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
)

func TestOnlyPagesThatTheFileCanGiveBackAreUnmapped(t *testing.T) {
	mapping := func(start int, mode, name string, anonymous, swapped int) string {
		return fmt.Sprintf("%x-%x %s 00000000 fe:00 12 %s\nRss: 8 kB\nAnonymous: %d kB\nSwap: %d kB\nVmFlags: rd\n", start, start+0x1000, mode, name, anonymous, swapped)
	}
	got := unchanged(mapping(0x1000, "r-xp", "/usr/bin/bobbin (deleted)", 0, 0) + mapping(0x2000, "r--p", "/usr/bin/bobbin", 0, 0) +
		mapping(0x3000, "r--p", "/usr/bin/bobbin", 4, 0) + mapping(0x4000, "r--p", "/usr/bin/bobbin", 0, 4) + mapping(0x5000, "rw-p", "/usr/bin/bobbin", 0, 0) +
		mapping(0x6000, "r--s", "/state.db", 0, 0) + mapping(0x7000, "r-xp", "[vdso]", 0, 0) + mapping(0x8000, "r--p", "", 0, 0))
	if want := []span{{0x1000, 0x2000}, {0x2000, 0x3000}}; !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestTheProgramRunsOnWithoutItsPages(t *testing.T) {
	maps, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Fatal(err)
	}
	unmapProgram()
	code, _, _, _ := runtime.Caller(0)
	if !slices.ContainsFunc(unchanged(string(maps)), func(s span) bool { return s.start <= code && code < s.end }) {
		t.Errorf("the code at %x is not among what was unmapped", code)
	}
}

func TestThreadsOfABurstAreEnded(t *testing.T) {
	const burst = 200
	var holding, ended sync.WaitGroup
	holding.Add(burst)
	for range burst {
		ended.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			holding.Done()
			holding.Wait()
		})
	}
	ended.Wait()
	before := read("/sched/threads/total:threads")
	endSpareThreads()
	if after := read("/sched/threads/total:threads"); before < burst || int(after) > 2*runtime.GOMAXPROCS(0)+2*spareThreads {
		t.Errorf("%d threads have become %d", before, after)
	}
}
