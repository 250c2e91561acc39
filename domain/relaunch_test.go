package domain

import (
	"testing"
	"time"
)

func TestARetryPolicyCountsOnlyTheRetriesInItsWindow(t *testing.T) {
	policy, course, start := &RetryPolicy{Codes: []ExitStatus{3}, Most: 2, Window: time.Minute}, &Course{}, time.Unix(0, 0)
	for _, failure := range []struct {
		at      time.Duration
		status  ExitStatus
		granted bool
	}{{0, 3, true}, {10 * time.Second, 3, true}, {time.Minute, 3, false}, {61 * time.Second, 4, false}, {61 * time.Second, 3, true}, {62 * time.Second, 3, false}} {
		recent, granted := policy.grants(failure.status, course, start.Add(failure.at))
		if granted != failure.granted {
			t.Errorf("status %d after %s is retried: %t", failure.status, failure.at, granted)
		}
		if granted {
			course.Retried = recent
		}
	}
}

func TestNoPolicyRetriesAKill(t *testing.T) {
	policy := &RetryPolicy{All: true, Most: -1}
	for status, want := range map[ExitStatus]bool{1: true, ExitLost: true, 137: false, 143: false} {
		if _, granted := policy.grants(status, &Course{Retries: 1 << 20}, time.Time{}); granted != want {
			t.Errorf("status %d is retried: %t", status, granted)
		}
	}
}
