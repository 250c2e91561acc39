package logtail

import (
	"slices"
	"strings"
	"testing"
)

func FuzzLastLines(f *testing.F) {
	f.Add("", uint8(1), uint16(1))
	f.Add("a\n\nb", uint8(2), uint16(1))
	f.Add("a\nb\n", uint8(0), uint16(1))
	f.Add("a line\n", uint8(3), uint16(30_000))
	f.Add("no end", uint8(1), uint16(30_000))
	f.Fuzz(func(t *testing.T, part string, lines uint8, times uint16) {
		text := strings.Repeat(part[:min(len(part), 100)], int(times))
		all := slices.Collect(strings.Lines(text))
		var got strings.Builder
		if err := copyLastLines(&got, strings.NewReader(text), int(lines)); err != nil || got.String() != strings.Join(all[max(len(all)-int(lines), 0):], "") {
			t.Errorf("the last %d lines are %.200q: %v", lines, &got, err)
		}
	})
}
