// Judge is what prune builds with a core whose statements can be switched off. It prints what has noticed a fault, or nothing.
// It compares no trace, since those can be written again without thought.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"time"

	"bobbin/sim"
)

const (
	seeds = 1500
	// These are far beyond what a sound core needs. The times are the processor's, so a busy machine cannot use them up.
	scenarioTime = 10 * time.Second
	sweepTime    = 3 * time.Minute
	mostMemory   = 3 << 30
)

var deadline atomic.Int64

func main() {
	debug.SetGCPercent(400)
	allow(scenarioTime)
	go watch()
	files, err := filepath.Glob("scenarios/sim/*/*.scenario")
	if err != nil || len(files) == 0 {
		log.Fatal("no scenario is found: ", err)
	}
	for _, file := range files {
		allow(scenarioTime)
		if filepath.Base(filepath.Dir(file)) != "sizing" && fails(file) {
			fmt.Print(file)
			return
		}
	}
	allow(sweepTime)
	if result := sim.Sweep(context.Background(), sim.SweepOptions{Seeds: seeds, StopAtFailure: true}); len(result.Failures) > 0 {
		fmt.Print("seed ", result.Failures[0].Seed, ", by the rule ", result.Failures[0].Rule)
	}
}

func used() (usage syscall.Rusage) {
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // which fails only for bad arguments
	return usage
}

func allow(more time.Duration) {
	usage := used()
	deadline.Store(usage.Utime.Nano() + more.Nanoseconds())
}

// watch ends a core that a deletion has sent into an endless loop.
func watch() {
	for range time.Tick(100 * time.Millisecond) {
		if usage := used(); usage.Utime.Nano() > deadline.Load() || usage.Maxrss<<10 > mostMemory {
			panic("an endless loop")
		}
	}
}

func fails(file string) bool {
	scenario, err := os.ReadFile(file)
	if err != nil {
		log.Fatal(err)
	}
	result, err := sim.Run(file, scenario, sim.RunOptions{})
	if err != nil {
		log.Fatal(err)
	}
	return result.Failure != nil
}
