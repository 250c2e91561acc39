package core

import (
	"testing"
	"time"

	"bobbin/domain"
)

func TestARetryPolicyCountsOnlyTheRetriesInItsWindow(t *testing.T) {
	policy, course, start := &domain.RetryPolicy{Codes: []domain.ExitStatus{3}, Most: 2, Window: time.Minute}, &domain.RunHistory{}, time.Unix(0, 0)
	for _, failure := range []struct {
		at      time.Duration
		status  domain.ExitStatus
		granted bool
	}{{0, 3, true}, {10 * time.Second, 3, true}, {time.Minute, 3, false}, {61 * time.Second, 4, false}, {61 * time.Second, 3, true}, {62 * time.Second, 3, false}} {
		recent, granted := grantsRetry(policy, failure.status, course, start.Add(failure.at))
		if granted != failure.granted {
			t.Errorf("status %d after %s is retried: %t", failure.status, failure.at, granted)
		}
		if granted {
			course.Retried = recent
		}
	}
}

func TestNoPolicyRetriesAKill(t *testing.T) {
	policy := &domain.RetryPolicy{All: true, Most: -1}
	for status, want := range map[domain.ExitStatus]bool{1: true, domain.ExitLost: true, 137: false, 143: false} {
		if _, granted := grantsRetry(policy, status, &domain.RunHistory{Retries: 1 << 20}, time.Time{}); granted != want {
			t.Errorf("status %d is retried: %t", status, granted)
		}
	}
}
