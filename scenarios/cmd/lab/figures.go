package main

import (
	"fmt"
	"strconv"
	"strings"

	"bobbin/scenarios/internal/lab"
)

const (
	medianLaunch    = "launch_p50_ms"
	requiredSpeedup = 2.0
)

// metric is one of the figures that LaunchBench prints.
type metric struct {
	name   string
	isRate bool // more is better
}

var metrics = []metric{
	{name: medianLaunch},
	{name: "launch_p99_ms"},
	{name: "burst_per_s", isRate: true},
	{name: "launch_fetch_p50_ms"},
	{name: "launch_fetch_p99_ms"},
}

// figures holds one node's value of every metric.
type figures map[string]float64

func parseFigures(output string) (figures, error) {
	printed := map[string]string{}
	for line := range strings.Lines(output) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		printed[name] = value
	}
	parsed := figures{}
	for _, m := range metrics {
		value, err := strconv.ParseFloat(printed[m.name], 64)
		if err != nil || value <= 0 {
			return nil, fmt.Errorf("LaunchBench gave no usable %s in:\n%s", m.name, output)
		}
		parsed[m.name] = value
	}
	return parsed, nil
}

// comparison is a benchmark's outcome. A node that was not measured has nil figures.
type comparison struct {
	containers     int
	hardware       string
	hadoop, bobbin figures
}

func (c comparison) hasBoth() bool { return c.hadoop != nil && c.bobbin != nil }

// speedup is above 1 where Bobbin does better.
func (c comparison) speedup(m metric) float64 {
	if m.isRate {
		return c.bobbin[m.name] / c.hadoop[m.name]
	}
	return c.hadoop[m.name] / c.bobbin[m.name]
}

func (c comparison) table() string {
	const row = "%-20s %13s %9s %9s\n"
	var text strings.Builder
	fmt.Fprintf(&text, "\nLaunchBench %d on %s\n\n", c.containers, c.hardware)
	fmt.Fprintf(&text, row, "", "Hadoop "+lab.Version, "Bobbin", "speed-up")
	for _, m := range metrics {
		speedup := "-"
		if c.hasBoth() {
			speedup = fmt.Sprintf("%.1fx", c.speedup(m))
		}
		fmt.Fprintf(&text, row, m.name, c.hadoop.cell(m), c.bobbin.cell(m), speedup)
	}
	return text.String()
}

func (f figures) cell(m metric) string {
	if f == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f", f[m.name])
}

func (c comparison) verdict() error {
	if !c.hasBoth() {
		return nil
	}
	if speedup := c.speedup(metric{name: medianLaunch}); speedup < requiredSpeedup {
		return fmt.Errorf("the median launch on Bobbin is %.2f times as fast as on Hadoop, short of %g", speedup, requiredSpeedup)
	}
	return nil
}
