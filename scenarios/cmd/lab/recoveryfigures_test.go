package main

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestRecoveryIsJudgedByItsWorstFigures(t *testing.T) {
	atLimit := footprint{warden: 1024, node: 1024, workers: 1024, shells: 1024}
	over := footprint{warden: 1024, node: 1024, workers: 1024, shells: 1025}
	for _, c := range []struct {
		slowest             time.Duration
		launched, recovered footprint
		want                string
	}{
		{time.Second, atLimit, atLimit, "<nil>"},
		{time.Second + 1, atLimit, atLimit, "later than 1s"},
		{time.Second, over, atLimit, "more than 2"},
		{time.Second, atLimit, over, "more than 2"},
	} {
		r := recovery{containers: 2, restarts: []time.Duration{1, c.slowest, 1}, launched: c.launched, recovered: c.recovered}
		if got := fmt.Sprint(r.verdict()); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s, want %s", c, got, c.want)
		}
	}
}
