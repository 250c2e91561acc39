package main

import (
	"fmt"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
)

func TestMemoryMayNotGrowWithAFilesSize(t *testing.T) {
	for large, want := range map[float64]string{35: "<nil>", 103: "100 MiB more"} {
		c := newComparison()
		c.add(lab.Bobbin, smallFile.peak(), 3)
		c.add(lab.Bobbin, largeFile.peak(), large)
		if got := fmt.Sprint(checkGrowth(c)); !strings.Contains(got, want) {
			t.Errorf("the verdict is %q, want %q in it", got, want)
		}
	}
	if err := checkGrowth(newComparison()); err != nil {
		t.Errorf("without Bobbin: %v", err)
	}
}
