package main

import (
	"fmt"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
)

var launchTime, burstRate = metric{name: "launch", target: 4}, metric{name: "burst", target: 5, isRate: true}

// roundsWith has Bobbin meet the target for bursts exactly.
func roundsWith(launches ...float64) *comparison {
	c := newComparison()
	c.byRound = true
	for _, launch := range launches {
		c.add(lab.NodeManager, launchTime, 40)
		c.add(lab.Bobbin, launchTime, launch)
		c.add(lab.NodeManager, burstRate, 20)
		c.add(lab.Bobbin, burstRate, 100)
	}
	return c
}

func TestTheVerdictGoesByTheMedianRound(t *testing.T) {
	if err := roundsWith(40, 10, 5).verdict(); err != nil {
		t.Error(err)
	}
	if err := roundsWith(40, 10.1, 5).verdict(); fmt.Sprint(err) != "launch: Bobbin does 3.96 times as well as Hadoop "+lab.Version+", short of 4" {
		t.Errorf("got %v", err)
	}
}

func TestRatiosFavourShortTimesAndHighRates(t *testing.T) {
	table := roundsWith(5, 10).table()
	for _, row := range []string{"launch 40.0 (40.0-40.0) 7.5 (5.0-10.0) 6.0 (4.0-8.0) 4", "100.0 (100.0-100.0) 5.0 (5.0-5.0) 5"} {
		if !strings.Contains(strings.Join(strings.Fields(table), " "), row) {
			t.Errorf("no row %q in:\n%s", row, table)
		}
	}
}

func TestWithoutRoundsMediansAreCompared(t *testing.T) {
	c := newComparison()
	c.add(lab.NodeManager, launchTime, 90, 30, 10)
	if err, table := c.verdict(), c.table(); err != nil || !strings.Contains(strings.Join(strings.Fields(table), " "), "30.0 (10.0-90.0) - - 4") {
		t.Errorf("Hadoop alone has the verdict %v and the table:\n%s", err, table)
	}
	c.add(lab.Bobbin, launchTime, 1, 10, 100)
	if err := c.verdict(); !strings.Contains(fmt.Sprint(err), "3.00 times") {
		t.Errorf("got %v", err)
	}
}

func TestAPercentileIsTheNearestRank(t *testing.T) {
	var s samples
	for i := range 200 {
		s = append(s, float64(200-i))
	}
	if many, few := s.percentile(99), s[:10].percentile(99); many != 198 || few != 200 {
		t.Errorf("got %v of 200 samples, and %v of 10", many, few)
	}
}
