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
	"syscall"
	"time"

	"bobbin/sim"
)

const (
	seeds = 1500
	// These are far beyond what a sound core needs. The time is the processor's, so a busy machine cannot use it up.
	mostTime   = 2 * time.Minute
	mostMemory = 3 << 30
)

func main() {
	debug.SetGCPercent(400)
	go watch()
	files, err := filepath.Glob("scenarios/sim/*/*.scenario")
	if err != nil || len(files) == 0 {
		log.Fatal("no scenario is found: ", err)
	}
	for _, file := range files {
		if filepath.Base(filepath.Dir(file)) != "sizing" && fails(file) {
			fmt.Print(file)
			return
		}
	}
	if result := sim.Sweep(context.Background(), sim.SweepOptions{Seeds: seeds, StopAtFailure: true}); len(result.Failures) > 0 {
		fmt.Print("seed ", result.Failures[0].Seed, ", by the rule ", result.Failures[0].Rule)
	}
}

// watch ends a core that a deletion has sent into an endless loop.
func watch() {
	for range time.Tick(100 * time.Millisecond) {
		var used syscall.Rusage
		if syscall.Getrusage(syscall.RUSAGE_SELF, &used) == nil && (used.Utime.Nano() > mostTime.Nanoseconds() || used.Maxrss<<10 > mostMemory) {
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
