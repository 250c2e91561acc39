package main

import (
	"fmt"
	"strings"
	"testing"
)

func figuresWith(t *testing.T, median, burst float64) figures {
	t.Helper()
	parsed, err := parseFigures(fmt.Sprintf(
		"launch_p50_ms %g\nlaunch_p99_ms 90\nburst_per_s %g\nlaunch_fetch_p50_ms 80\nlaunch_fetch_p99_ms 95\n", median, burst))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestVerdictNeedsHalfOfHadoopsMedian(t *testing.T) {
	hadoop := figuresWith(t, 20, 50)
	for median, passes := range map[float64]bool{5: true, 10: true, 10.1: false, 40: false} {
		err := comparison{hadoop: hadoop, bobbin: figuresWith(t, median, 50)}.verdict()
		if (err == nil) != passes {
			t.Errorf("%g ms against 20 ms: verdict %v", median, err)
		}
	}
	if err := (comparison{hadoop: hadoop}).verdict(); err != nil {
		t.Errorf("with one node: %v", err)
	}
}

func TestSpeedupFavoursShortTimesAndHighRates(t *testing.T) {
	table := comparison{hadoop: figuresWith(t, 20, 50), bobbin: figuresWith(t, 5, 150)}.table()
	for _, row := range []string{"launch_p50_ms 20.0 5.0 4.0x", "burst_per_s 50.0 150.0 3.0x"} {
		if !strings.Contains(strings.Join(strings.Fields(table), " "), row) {
			t.Errorf("no row %q in:%s", row, table)
		}
	}
}

func TestAMissingFigureIsAnError(t *testing.T) {
	if _, err := parseFigures("launch_p50_ms 3.5\n"); err == nil || !strings.Contains(err.Error(), "launch_p99_ms") {
		t.Errorf("parseFigures returned %v", err)
	}
}
