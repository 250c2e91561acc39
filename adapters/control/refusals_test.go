package control

import (
	"strings"
	"testing"
	"time"

	"bobbin/domain"
)

func TestRefusalsAreAConcernOnlyWhileTheyRepeat(t *testing.T) {
	journal, began := &Journal{}, time.Date(2026, 3, 4, 5, 6, 0, 0, time.UTC)
	refuse := func(after time.Duration, reason domain.RefusalReason) {
		journal.Refused(began.Add(after), domain.RefusedStart{User: "alice", Refusal: domain.RefusalError{Reason: reason, Message: "for its " + string(reason)}})
	}
	wantConcern := func(after time.Duration, summary string) {
		t.Helper()
		report, got := Report{Time: began.Add(after)}, ""
		journal.fill(&report, domain.Subject{})
		for _, c := range report.Concerns() {
			if strings.Contains(c.Summary, "refused") && !c.Grave && strings.HasSuffix(c.Detail, "of alice: for its token") {
				got = c.Summary
			}
		}
		if got != summary {
			t.Errorf("after %s the concern is %q, want %q", after, got, summary)
		}
	}
	refuse(0, domain.RefusedToken)
	refuse(5*time.Minute, domain.RefusedToken)
	for range 50 {
		refuse(5*time.Minute, domain.RefusedNotReady)
	}
	wantConcern(5*time.Minute, "")
	refuse(9*time.Minute, domain.RefusedToken)
	wantConcern(9*time.Minute, "3 starts have been refused in the last 10 minutes")
	wantConcern(10*time.Minute, "")
	refuse(10*time.Minute, domain.RefusedToken)
	wantConcern(10*time.Minute, "3 starts have been refused in the last 10 minutes")
}
