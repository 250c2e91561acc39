package agenda

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestTasksFireByTimeThenByArrival(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.SampledFrom([]time.Duration{1, longestCall / 2, longestBeat / 2}).Draw(t, "unit")
		delays := rapid.SliceOf(rapid.IntRange(0, 9)).Draw(t, "delays")
		var agenda Agenda
		var got, want []int
		for i, delay := range delays {
			agenda.After(time.Duration(delay)*unit, func() { got = append(got, i) })
			if delay <= 7 {
				want = append(want, i)
			}
		}
		slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(delays[a], delays[b]) })
		for more := true; more; {
			more = agenda.Step(7 * unit)
		}
		if !slices.Equal(got, want) || agenda.Now() != 7*unit {
			t.Fatalf("fired %v by %d, want %v", got, agenda.Now(), want)
		}
	})
}

func TestTasksOfOneInstantFireInTheOrderAskedWhateverTheirDelays(t *testing.T) {
	const instant = 2 * longestBeat
	var agenda Agenda
	var got []time.Duration
	delays := []time.Duration{instant, longestBeat / 2, longestCall / 2, 0}
	for _, delay := range delays {
		agenda.Step(instant - delay - 1)
		agenda.After(instant-agenda.Now(), func() { got = append(got, delay) })
	}
	for more := true; more; {
		more = agenda.Step(instant)
	}
	if !slices.Equal(got, delays) {
		t.Fatalf("fired %v, want %v", got, delays)
	}
}
