package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"bobbin/scenarios/internal/lab"
)

// samples are repeated measurements of one thing.
type samples []float64

func (s samples) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[len(s)/2] + sorted[(len(s)-1)/2]) / 2
}

func (s samples) percentile(percent int) float64 {
	return slices.Sorted(slices.Values(s))[(len(s)*percent-1)/100]
}

// String gives the median and the range.
func (s samples) String() string {
	switch len(s) {
	case 0:
		return "-"
	case 1:
		return fmt.Sprintf("%.2f", s[0])
	default:
		return fmt.Sprintf("%.1f (%.1f-%.1f)", s.median(), slices.Min(s), slices.Max(s))
	}
}

// metric is one row of a comparison.
type metric struct {
	name string
	// target is the least ratio, or zero for none.
	target float64
	isRate bool // more is better
}

// comparison is the outcome of a benchmark of the two nodes.
type comparison struct {
	// byRound compares each sample with the other node's of that round, and not median with median.
	byRound bool
	// rival names what Bobbin is compared with.
	rival          string
	metrics        []metric
	hadoop, bobbin map[metric]samples
}

func newComparison() *comparison {
	return &comparison{rival: "Hadoop " + lab.Version, hadoop: map[metric]samples{}, bobbin: map[metric]samples{}}
}

func (c *comparison) add(node lab.Daemon, m metric, values ...float64) {
	if !slices.Contains(c.metrics, m) {
		c.metrics = append(c.metrics, m)
	}
	if node == lab.Bobbin {
		c.bobbin[m] = append(c.bobbin[m], values...)
	} else {
		c.hadoop[m] = append(c.hadoop[m], values...)
	}
}

// ratios are above 1 where Bobbin does better. There are none unless both nodes were measured.
func (c *comparison) ratios(m metric) (ratios samples) {
	above, below := c.hadoop[m], c.bobbin[m]
	if m.isRate {
		above, below = below, above
	}
	for i := range min(len(above), len(below)) {
		if !c.byRound {
			return samples{above.median() / below.median()}
		}
		ratios = append(ratios, above[i]/below[i])
	}
	return ratios
}

func (c *comparison) table() string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	fmt.Fprintf(columns, "Median (range)\t%s\tBobbin\tRatio\tTarget\n", c.rival)
	for _, m := range c.metrics {
		fmt.Fprintf(columns, "%s\t%s\t%s\t%s\t%g\n", m.name, c.hadoop[m], c.bobbin[m], c.ratios(m), m.target)
	}
	columns.Flush()
	return text.String()
}

func (c *comparison) verdict() (err error) {
	for _, m := range c.metrics {
		if ratios := c.ratios(m); len(ratios) > 0 && ratios.median() < m.target {
			err = errors.Join(err, fmt.Errorf("%s: Bobbin does %.2f times as well as %s, short of %g", m.name, ratios.median(), c.rival, m.target))
		}
	}
	return err
}

// report prints the table, and fails if a target is missed.
func (c *comparison) report(title string) error {
	fmt.Printf("\n%s, on %s\n\n%s", title, describeHardware(), c.table())
	return c.verdict()
}
