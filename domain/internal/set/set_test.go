package set

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSetAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set Set[int]
		model := map[int]bool{}
		for range 6 {
			first := rapid.IntRange(0, 3*scanLimit).Draw(t, "first")
			count, add := rapid.IntRange(0, 2*scanLimit).Draw(t, "count"), rapid.Bool().Draw(t, "add")
			for item := first; item < first+count; item++ {
				if add {
					set.Add(item)
					model[item] = true
				} else {
					set.Remove(item)
					delete(model, item)
				}
				if set.Has(item) != add {
					t.Fatalf("Has(%d) is %v", item, !add)
				}
			}
			if got, want := slices.Sorted(slices.Values(set.Items())), slices.Sorted(maps.Keys(model)); !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	})
}
