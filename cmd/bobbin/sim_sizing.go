package main

import (
	"fmt"
	"io"

	"bobbin/sim"
)

type sizingReport struct {
	Nodes         int          `json:"nodes"`
	Pool          int          `json:"pool"`
	MeanInUse     float64      `json:"mean_in_use"`
	PeakInUse     int          `json:"peak_in_use"`
	Exhausted     float64      `json:"exhausted_share"`
	Containers    int64        `json:"containers"`
	Waited        int64        `json:"waited"`
	Aborted       int64        `json:"aborted"`
	Waits         spreadReport `json:"wait_seconds"`
	JobsSucceeded int          `json:"jobs_succeeded"`
	JobsFailed    int          `json:"jobs_failed"`
	JobTimes      spreadReport `json:"job_seconds"`
}

type spreadReport struct {
	Median float64 `json:"median"`
	P99    float64 `json:"p99"`
	Max    float64 `json:"max"`
}

func sizingReportOf(s *sim.Sizing) *sizingReport {
	spread := func(s sim.Spread) spreadReport {
		return spreadReport{Median: s.Median.Seconds(), P99: s.P99.Seconds(), Max: s.Max.Seconds()}
	}
	return &sizingReport{
		Nodes: s.Nodes, Pool: s.Pool, MeanInUse: s.MeanInUse, PeakInUse: s.PeakInUse, Exhausted: s.Exhausted,
		Containers: s.Containers, Waited: s.Waited, Aborted: s.Aborted, Waits: spread(s.Waits),
		JobsSucceeded: s.JobsSucceeded, JobsFailed: s.JobsFailed, JobTimes: spread(s.JobTimes),
	}
}

func (s spreadReport) String() string {
	if s.Max == 0 {
		return ""
	}
	return fmt.Sprintf("; median %s, 99th percentile %s, longest %s", seconds(s.Median), seconds(s.P99), seconds(s.Max))
}

func (s *sizingReport) print(out io.Writer) {
	share := func(count int64) float64 { return 100 * float64(count) / float64(max(s.Containers, 1)) }
	fmt.Fprintf(out, "      pool        %d uids on each of %d nodes\n", s.Pool, s.Nodes)
	fmt.Fprintf(out, "      in use      %.1f on average, %d at most; none free %.2f%% of the time\n", s.MeanInUse, s.PeakInUse, 100*s.Exhausted)
	fmt.Fprintf(out, "      containers  %d\n", s.Containers)
	fmt.Fprintf(out, "      waited      %d (%.2f%%)%s\n", s.Waited, share(s.Waited), s.Waits)
	fmt.Fprintf(out, "      aborted     %d (%.2f%%)\n", s.Aborted, share(s.Aborted))
	fmt.Fprintf(out, "      jobs        %d failed, %d succeeded%s\n", s.JobsFailed, s.JobsSucceeded, s.JobTimes)
}
