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
		delays := rapid.SliceOf(rapid.IntRange(0, 9)).Draw(t, "delays")
		var agenda Agenda
		var got, want []int
		for i, delay := range delays {
			agenda.After(time.Duration(delay), func() { got = append(got, i) })
			if delay <= 7 {
				want = append(want, i)
			}
		}
		slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(delays[a], delays[b]) })
		for more := true; more; {
			more = agenda.Step(7)
		}
		if !slices.Equal(got, want) || agenda.Now() != 7 {
			t.Fatalf("fired %v by %d, want %v", got, agenda.Now(), want)
		}
	})
}
