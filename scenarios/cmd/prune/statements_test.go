package main

import (
	"regexp"
	"testing"
)

func TestEveryStatementThatCanGoGetsASwitch(t *testing.T) {
	// Those that can go are in «».
	const marked = `package p
func f() int {
	x := 1
	«if x = 2; x > 0 {
		«x++»
		«return x»
	}»
	«for range x {
		«g(func() { «x = 3» }, func() int { return x })»
	}»
	switch {
	case x > 1:
		«x--»
		return x
	default:
		panic(x)
	}
}
`
	source := regexp.MustCompile("[«»]").ReplaceAll([]byte(marked), nil)
	statements, err := statementsOf("p.go", source)
	got := regexp.MustCompile(`if deleted != \d+ \{ `).ReplaceAllString(string(withSwitches(source, statements, 7)), "«")
	if want := regexp.MustCompile("»").ReplaceAllString(marked, " }"); err != nil || got != want {
		t.Errorf("got %v and\n%s", err, got)
	}
}
