package main

import (
	"fmt"
	"strings"
	"testing"
)

var hadoopsRound = figures{
	"launch_p50_ms": 40, "launch_p99_ms": 90, "burst_per_s": 20, "launch_fetch_p50_ms": 120, startTime: 5000, idleMemory: 240, usedMemory: 500,
}

// roundsWith has Bobbin meet every target exactly, but for its median launches.
func roundsWith(t *testing.T, medians ...float64) (c comparison) {
	t.Helper()
	for _, median := range medians {
		round, err := parseFigures(fmt.Sprintf("launch_p50_ms %g\nlaunch_p99_ms 30\nburst_per_s 100\nlaunch_fetch_p50_ms 30\n", median))
		if err != nil {
			t.Fatal(err)
		}
		round[startTime], round[idleMemory], round[usedMemory] = 200, 30, 50
		c.hadoop, c.bobbin = append(c.hadoop, hadoopsRound), append(c.bobbin, round)
	}
	return c
}

func TestTheVerdictGoesByTheMedianRound(t *testing.T) {
	if err := roundsWith(t, 40, 10, 5).verdict(); err != nil {
		t.Error(err)
	}
	if err := roundsWith(t, 40, 10.1, 5).verdict(); err == nil || err.Error() != "launch_p50_ms is 3.96 times better on Bobbin, short of 4" {
		t.Errorf("got %v", err)
	}
	if err := (comparison{hadoop: []figures{hadoopsRound}}).verdict(); err != nil {
		t.Errorf("with one node: %v", err)
	}
}

func TestRatiosFavourShortTimesAndHighRates(t *testing.T) {
	table := roundsWith(t, 5, 10).table()
	for _, row := range []string{"launch_p50_ms 40.0 (40.0-40.0) 7.5 (5.0-10.0) 6.0 (4.0-8.0) 4", "100.0 (100.0-100.0) 5.0 (5.0-5.0) 5"} {
		if !strings.Contains(strings.Join(strings.Fields(table), " "), row) {
			t.Errorf("no row %q in:\n%s", row, table)
		}
	}
}

func TestAMissingFigureIsAnError(t *testing.T) {
	if _, err := parseFigures("launch_p50_ms 3.5\n"); err == nil || !strings.Contains(err.Error(), "launch_p99_ms") {
		t.Errorf("parseFigures returned %v", err)
	}
}
