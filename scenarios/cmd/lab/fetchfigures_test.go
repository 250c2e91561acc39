package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheFetchVerdictNamesEachMissedTarget(t *testing.T) {
	results := func(millis float64) map[fetchCase]fetchResult {
		all := map[fetchCase]fetchResult{}
		for _, c := range fetchCases {
			all[c] = fetchResult{medianMillis: millis, peaks: peaks{warden: 1024, node: 1024, worker: 1024}}
		}
		return all
	}
	greedy := results(10)
	greedy[largeFile] = fetchResult{medianMillis: 10, peaks: peaks{warden: 1024, node: 1024, worker: 1024 + 100<<10}}
	for want, c := range map[string]fetchComparison{
		"<nil>": {hadoop: results(30), bobbin: results(10)},
		"1 MiB, PUBLIC: Bobbin is 2.00 times as fast as Hadoop, short of 3": {hadoop: results(20), bobbin: results(10)},
		"zip: Bobbin is 0.50 times as fast as Hadoop, short of 1":           {hadoop: results(5), bobbin: results(10)},
		"100 MiB more": {bobbin: greedy},
	} {
		if got := fmt.Sprint(c.verdict()); !strings.Contains(got, want) {
			t.Errorf("the verdict is %q, want %q in it", got, want)
		}
	}
	alone := fetchComparison{hadoop: results(30)}
	if err, table := alone.verdict(), alone.table(); err != nil || strings.Contains(table, "Inf") || !strings.Contains(table, "30.0") {
		t.Errorf("Hadoop alone has the verdict %v and the table:\n%s", err, table)
	}
}
