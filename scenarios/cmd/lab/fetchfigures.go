package main

import (
	"errors"
	"fmt"
	"strings"

	"bobbin/scenarios/internal/lab"
)

// fetchCase is one kind of launch that has to fetch.
type fetchCase struct {
	name                     string
	source, kind, visibility string
	// After the warm-ups come the rounds, of so many launches each.
	warmUps, rounds, launches int
	// target is the least speed-up.
	target float64
}

// The large ones are PUBLIC, which spares Hadoop's node the start of a localizer and its heartbeats.
var (
	smallFile = fetchCase{name: "1 MiB, PUBLIC", source: "small", kind: "FILE", visibility: "PUBLIC", warmUps: 20, rounds: 1, launches: 41, target: 3}
	largeFile = fetchCase{name: "1 GB, PUBLIC", source: "large", kind: "FILE", visibility: "PUBLIC", rounds: 3, launches: 1, target: 1}

	fetchCases = []fetchCase{
		smallFile,
		{name: "1 MiB, APPLICATION", source: "small", kind: "FILE", visibility: "APPLICATION", warmUps: 2, rounds: 1, launches: 11, target: 3},
		largeFile,
		{name: "20,000 files, tar.gz", source: "many.tgz", kind: "ARCHIVE", visibility: "PUBLIC", rounds: 3, launches: 1, target: 1},
		{name: "20,000 files, zip", source: "many.zip", kind: "ARCHIVE", visibility: "PUBLIC", rounds: 3, launches: 1, target: 1},
	}
)

// mostGrowthKiB allows for the garbage of a long download. It is 3% of the large file.
const mostGrowthKiB = 32 << 10

type fetchResult struct {
	medianMillis float64
	peaks        peaks // only Bobbin's
}

// fetchComparison is the outcome of bench-fetch. A node that was not measured has nil results.
type fetchComparison struct {
	hardware       string
	hadoop, bobbin map[fetchCase]fetchResult
}

// speedup is zero unless both nodes were measured.
func (c *fetchComparison) speedup(of fetchCase) float64 {
	if c.bobbin == nil {
		return 0
	}
	return c.hadoop[of].medianMillis / c.bobbin[of].medianMillis
}

func (c *fetchComparison) table() string {
	const row = "%-22s %13s %9s %9s %7s %7s %7s %7s\n"
	cell := func(format string, value float64) string {
		if value == 0 {
			return "-"
		}
		return fmt.Sprintf(format, value)
	}
	mib := func(kib int) string { return cell("%.1f", float64(kib)/1024) }
	var text strings.Builder
	fmt.Fprintf(&text, "\nMedian launch in ms, and Bobbin's peak resident memory in MiB, on %s\n\n", c.hardware)
	fmt.Fprintf(&text, row, "", "Hadoop "+lab.Version, "Bobbin", "speed-up", "warden", "node", "worker", "sum")
	for _, of := range fetchCases {
		p := c.bobbin[of].peaks
		fmt.Fprintf(&text, row, of.name, cell("%.1f", c.hadoop[of].medianMillis), cell("%.1f", c.bobbin[of].medianMillis),
			cell("%.1fx", c.speedup(of)), mib(p.warden), mib(p.node), mib(p.worker), mib(p.total()))
	}
	return text.String()
}

func (c *fetchComparison) verdict() (err error) {
	for _, of := range fetchCases {
		if speedup := c.speedup(of); speedup > 0 && speedup < of.target {
			err = errors.Join(err, fmt.Errorf("%s: Bobbin is %.2f times as fast as Hadoop, short of %g", of.name, speedup, of.target))
		}
	}
	if growth := c.bobbin[largeFile].peaks.total() - c.bobbin[smallFile].peaks.total(); growth > mostGrowthKiB {
		err = errors.Join(err, fmt.Errorf("the large file takes %d MiB more of Bobbin's memory than the small one", growth>>10))
	}
	return err
}
