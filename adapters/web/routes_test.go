package web

import (
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTheRoutesOnlyGrow(t *testing.T) {
	promised, err := os.ReadFile("testdata/routes.txt")
	offered := strings.Join(slices.Sorted(slices.Values(New(Options{}, Sources{Log: slog.Default()}).paths)), "\n") + "\n"
	if err != nil || offered != string(promised) {
		t.Errorf("a line may be added to testdata/routes.txt, but none taken away (%v). The routes are:\n%s", err, offered)
	}
}
