package memtrim

import (
	"maps"
	"slices"
	"testing"
)

func TestAProcessIsTrimmedAfterItsStartAfterWorkAndNowAndThenAtRest(t *testing.T) {
	const busy, idle = 1 << 20, 1 << 10
	var trims trimmer
	var allocated uint64
	got := map[int]trim{}
	for tick, bytes := range slices.Concat(slices.Repeat([]uint64{busy}, 30), slices.Repeat([]uint64{idle}, 25)) {
		allocated += bytes
		if next := trims.next(allocated); next != notNow {
			got[tick] = next
		}
	}
	if want := map[int]trim{0: afterWork, 30: afterWork, 40: afterRest, 50: afterRest}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
