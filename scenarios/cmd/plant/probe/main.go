// Probe is the sweep that plant builds with each bug. It links only the simulator, so it builds in seconds.
//
// Its arguments are how long to sweep, and a scenario to run as well, or "".
package main

import (
	"context"
	"encoding/json"
	"log"
	"math"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"bobbin/sim"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: probe TIME SCENARIO")
	}
	patience, err := time.ParseDuration(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	found := sweep(patience)
	if kept := os.Args[2]; kept != "" {
		scenario, err := os.ReadFile(kept)
		if err != nil {
			log.Fatal(err)
		}
		found["KeptFails"] = failure(scenario) != nil
	}
	if err := json.NewEncoder(os.Stdout).Encode(found); err != nil {
		log.Fatal(err)
	}
}

func sweep(patience time.Duration) map[string]any {
	debug.SetGCPercent(1600)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	began := time.Now()
	result := sim.Sweep(ctx, sim.SweepOptions{Seeds: math.MaxUint64, StopAtFailure: true})
	found := map[string]any{"Seeds": result.Seeds, "Seconds": time.Since(began).Seconds()}
	if len(result.Failures) > 0 {
		first := result.Failures[0]
		shrunk := sim.Shrink(sim.Scenario(first.Seed))
		if again := failure([]byte(shrunk)); again == nil || again.Rule != first.Rule {
			panic("the shrunk scenario does not reproduce the failure:\n" + shrunk)
		}
		found["Rule"], found["Lines"] = first.Rule, strings.Count(shrunk, "\n")-1
	}
	return found
}

func failure(scenario []byte) *sim.Failure {
	result, err := sim.Run("scenario", scenario, sim.RunOptions{})
	if err != nil {
		panic(err)
	}
	return result.Failure
}
