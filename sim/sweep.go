package sim

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"bobbin/sim/internal/fault"
	"bobbin/sim/internal/script"
	"bobbin/sim/internal/shrink"
	"bobbin/sim/internal/swarm"
	"bobbin/sim/internal/world"
)

// SweepOptions choose the seeds of a [Sweep].
type SweepOptions struct {
	First, Seeds uint64
	// Workers is how many seeds run at once. The default is one for each core. The result does not depend on it.
	Workers int
	// StopAtFailure ends the sweep with the first seed that fails.
	StopAtFailure bool
	// Progress, unless nil, sees the result so far after each seed, one call at a time.
	Progress func(*SweepResult)
}

// SweepResult sums up the seeds that were run, which are consecutive.
type SweepResult struct {
	Seeds uint64
	// Heartbeats counts those of the Events that are a heartbeat's timer or answer.
	Events, Heartbeats int64
	SimulatedSeconds   float64
	Digest             Digest
	Failures           []SeedFailure
	// Untaken names the declared transitions that no seed took.
	Untaken []string
}

// SeedFailure is a seed that did not pass.
type SeedFailure struct {
	Seed uint64
	Failure
}

// Scenario returns the scenario that a seed stands for in this build.
func Scenario(seed uint64) string { return swarm.Scenario(seed) }

func play(lines []string) (world.Outcome, error) {
	scenario, err := script.ParseLines("seed", lines)
	if err != nil {
		return world.Outcome{}, err
	}
	return world.Run(scenario, nil), nil
}

// sweep hands out seeds, and sums their outcomes up in order whichever ends first.
type sweep struct {
	SweepOptions
	mutex  sync.Mutex
	next   uint64
	early  map[uint64]world.Outcome
	result SweepResult
	taken  world.Coverage
}

// Sweep runs random scenarios, with every checker on. If ctx ends, it returns the result so far.
// It makes much garbage and keeps little, so it gains from a GOGC as high as 1600.
func Sweep(ctx context.Context, options SweepOptions) *SweepResult {
	s := &sweep{SweepOptions: options, early: map[uint64]world.Outcome{}, taken: world.NewCoverage()}
	var workers sync.WaitGroup
	for range cmp.Or(max(options.Workers, 0), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for index, ok := s.take(); ok && ctx.Err() == nil; index, ok = s.take() {
				outcome, err := play(swarm.Lines(s.First + index))
				if err != nil {
					outcome.Failure = &world.Failure{Rule: "panic", Message: "the seed's scenario does not parse: " + err.Error()}
				}
				s.finish(index, outcome)
			}
		})
	}
	workers.Wait()
	s.result.Untaken = s.taken.Untaken()
	return &s.result
}

func (s *sweep) isOver() bool { return s.StopAtFailure && len(s.result.Failures) > 0 }

func (s *sweep) take() (uint64, bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.next++
	return s.next - 1, s.next <= s.Seeds && !s.isOver()
}

func (s *sweep) finish(index uint64, outcome world.Outcome) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.early[index] = outcome
	for r := &s.result; !s.isOver(); {
		outcome, ok := s.early[r.Seeds]
		if !ok {
			return
		}
		delete(s.early, r.Seeds)
		if outcome.Failure != nil {
			r.Failures = append(r.Failures, SeedFailure{Seed: s.First + r.Seeds, Failure: Failure(*outcome.Failure)})
		}
		r.Seeds++
		r.Events, r.Heartbeats = r.Events+outcome.Events, r.Heartbeats+outcome.Heartbeats
		r.SimulatedSeconds += outcome.Simulated.Seconds()
		r.Digest = Digest(fault.Mix(uint64(r.Digest) + outcome.Digest))
		if s.taken.Add(outcome.Taken); s.Progress != nil {
			s.Progress(r)
		}
	}
}

// Shrink returns the shortest scenario that it can make from a failing one, which breaks the
// same rule, with that failure in a comment. A scenario that does not fail comes back as it is.
func Shrink(scenario string) string {
	lines := script.Lines([]byte(scenario))
	original, err := play(lines)
	if err != nil || original.Failure == nil {
		return scenario
	}
	last := original.Failure
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	lines = shrink.Shrink(lines, func(candidate []string) bool {
		outcome, err := play(candidate)
		if err != nil || outcome.Failure == nil || outcome.Failure.Rule != last.Rule {
			return false
		}
		last = outcome.Failure
		return true
	})
	cause, _, _ := strings.Cut(last.Message, "\n")
	return fmt.Sprintf("# Fails at %s (%s): %s\n%s\n", last.At.Round(time.Millisecond), last.Rule, cause, strings.Join(lines, "\n"))
}
