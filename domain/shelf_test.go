package domain

import (
	"strings"
	"testing"
)

func TestAShelfIsFoundAgainByItsPath(t *testing.T) {
	for shelf, want := range map[Shelf]string{0: "", 1: "a", 26: "z", 27: "a/a", 53: "b/a", 702: "z/z", 703: "a/a/a"} {
		if got := shelf.Path(); got != want {
			t.Errorf("shelf %d lies in %q, want %q", shelf, got, want)
		}
		var found Shelf
		for name := range strings.FieldsFuncSeq(want, func(r rune) bool { return r == '/' }) {
			found, _ = found.Child(name)
		}
		if found != shelf {
			t.Errorf("%q is shelf %d, want %d", want, found, shelf)
		}
	}
	for _, name := range []string{"", "7", "aa", "A", "{"} {
		if _, ok := Shelf(0).Child(name); ok {
			t.Errorf("%q is taken for a shelf", name)
		}
	}
}
