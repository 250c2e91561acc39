package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	slowestAllowedRestart = time.Second
	mostAllowedMiBEach    = 2.0
	kibPerMiB             = 1024.0
)

// recovery is the outcome of bench-recovery.
type recovery struct {
	containers                int
	restarts                  []time.Duration
	idle, launched, recovered footprint
}

// mibEach charges the containers with all of Bobbin, its idle size included.
func (r *recovery) mibEach(f footprint) float64 {
	return float64(f.total()) / kibPerMiB / float64(r.containers)
}

func (r *recovery) table() string {
	var text strings.Builder
	times := slices.Sorted(slices.Values(r.restarts))
	fmt.Fprintf(&text, "\n%d containers, on %s\n\n", r.containers, describeHardware())
	fmt.Fprintf(&text, "From start to RUNNING for all, over %d restarts: least %d ms, median %d ms, most %d ms\n\n",
		len(times), times[0].Milliseconds(), times[len(times)/2].Milliseconds(), times[len(times)-1].Milliseconds())
	fmt.Fprintf(&text, "%-12s %8s %8s %8s %8s %8s %14s\n", "PSS in MiB", "warden", "node", "workers", "shells", "total", "per container")
	row := func(name string, f footprint, each string) {
		fmt.Fprintf(&text, "%-12s", name)
		for _, kib := range []int{f.warden, f.node, f.workers, f.shells, f.total()} {
			fmt.Fprintf(&text, " %8.1f", float64(kib)/kibPerMiB)
		}
		fmt.Fprintf(&text, " %14s\n", each)
	}
	row("idle", r.idle, "-")
	row("launched", r.launched, fmt.Sprintf("%.2f", r.mibEach(r.launched)))
	row("recovered", r.recovered, fmt.Sprintf("%.2f", r.mibEach(r.recovered)))
	return text.String()
}

func (r *recovery) verdict() error {
	var misses []error
	if slowest := slices.Max(r.restarts); slowest > slowestAllowedRestart {
		misses = append(misses, fmt.Errorf("the slowest restart answered after %v, later than %v", slowest, slowestAllowedRestart))
	}
	if each := max(r.mibEach(r.launched), r.mibEach(r.recovered)); each > mostAllowedMiBEach {
		misses = append(misses, fmt.Errorf("a container costs %.2f MiB, more than %g", each, mostAllowedMiBEach))
	}
	return errors.Join(misses...)
}
