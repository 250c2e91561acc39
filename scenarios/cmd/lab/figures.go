package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bobbin/scenarios/internal/lab"
)

// The figures that are measured from outside LaunchBench.
const startTime, idleMemory, usedMemory = "start_ms", "idle_mb", "afterwards_mb"

// metric is one row of the comparison.
type metric struct {
	name   string
	target float64 // for the ratio
	isRate bool    // more is better
}

var (
	printed = []metric{
		{name: "launch_p50_ms", target: 4},
		{name: "launch_p99_ms", target: 3},
		{name: "burst_per_s", target: 5, isRate: true},
		{name: "launch_fetch_p50_ms", target: 4},
	}
	metrics = append(slices.Clone(printed), metric{name: startTime, target: 25}, metric{name: idleMemory, target: 8}, metric{name: usedMemory, target: 10})
)

// figures holds one round's value of every metric, for one node.
type figures map[string]float64

func parseFigures(output string) (figures, error) {
	values := map[string]string{}
	for line := range strings.Lines(output) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[name] = value
	}
	parsed := figures{}
	for _, m := range printed {
		value, err := strconv.ParseFloat(values[m.name], 64)
		if err != nil || value <= 0 {
			return nil, fmt.Errorf("LaunchBench gave no usable %s in:\n%s", m.name, output)
		}
		parsed[m.name] = value
	}
	return parsed, nil
}

// samples are repeated measurements of one thing.
type samples []float64

func (s samples) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[len(s)/2] + sorted[(len(s)-1)/2]) / 2
}

// String gives the median and the range.
func (s samples) String() string {
	if len(s) == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f (%.1f-%.1f)", s.median(), slices.Min(s), slices.Max(s))
}

// comparison has each node's rounds. A node that was not measured has none.
type comparison struct{ hadoop, bobbin []figures }

func (m metric) in(rounds []figures) (values samples) {
	for _, round := range rounds {
		values = append(values, round[m.name])
	}
	return values
}

// ratios compares round with round. They are above 1 where Bobbin does better.
func (c comparison) ratios(m metric) (ratios samples) {
	for i := range min(len(c.hadoop), len(c.bobbin)) {
		ratio := c.hadoop[i][m.name] / c.bobbin[i][m.name]
		if m.isRate {
			ratio = 1 / ratio
		}
		ratios = append(ratios, ratio)
	}
	return ratios
}

func (c comparison) table() string {
	const row = "%-20s %24v %22v %20v %7v\n"
	text := fmt.Sprintf(row, "", "Hadoop "+lab.Version, "Bobbin", "ratio", "target")
	for _, m := range metrics {
		text += fmt.Sprintf(row, m.name, m.in(c.hadoop), m.in(c.bobbin), c.ratios(m), m.target)
	}
	return text
}

func (c comparison) verdict() (err error) {
	for _, m := range metrics {
		if ratios := c.ratios(m); len(ratios) > 0 && ratios.median() < m.target {
			err = errors.Join(err, fmt.Errorf("%s is %.2f times better on Bobbin, short of %g", m.name, ratios.median(), m.target))
		}
	}
	return err
}
