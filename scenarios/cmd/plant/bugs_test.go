package main

import (
	"go/parser"
	"go/token"
	"testing"
)

const root = "../../.."

// The right text is in the source, so the shipped core has none of the bugs, and each can still be planted.
func TestEachBugCanBePlanted(t *testing.T) {
	for _, b := range bugs {
		source, err := b.plant(root)
		if err == nil {
			_, err = parser.ParseFile(token.NewFileSet(), b.file, source, 0)
		}
		if err != nil {
			t.Errorf("%s: %v", b.name, err)
		}
	}
}

// The task hunts them all. One here keeps the hunt itself, and the shrinking of a real failure, from rotting.
func TestASweepFindsAndShrinksAPlantedBug(t *testing.T) {
	t.Chdir(root)
	found, err := hunt(t.TempDir(), bugs[0])
	if err != nil {
		t.Fatal(err)
	}
	if found.Lines > 8 {
		t.Errorf("the shrunk scenario has %d lines", found.Lines)
	}
}
