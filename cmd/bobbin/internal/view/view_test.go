package view

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"bobbin/adapters/control"
	"bobbin/adapters/linux"
	"bobbin/cmd/bobbin/internal/timespec"
	"bobbin/domain"
)

func TestUsersTextIsInertAndTablesStayAligned(t *testing.T) {
	const hostile = "cannot remove \x1b[2J\u009b\u202e\U000e0001\n\tforged"
	report := control.Report{Inventory: domain.Inventory{Leases: []domain.LeaseInfo{
		{Standing: domain.Standing[domain.LeaseState]{State: domain.LeaseQuarantined}, Tenant: domain.Tenant{UID: 7, User: "山田太郎"}, Problem: hostile},
		{Standing: domain.Standing[domain.LeaseState]{State: domain.LeaseScrubbing}, Tenant: domain.Tenant{UID: 8}, Retired: true},
	}}}
	var text, encoded strings.Builder
	if Text(&text, Pool(report)) != nil || JSON(&encoded, Pool(report)) != nil {
		t.Fatal("cannot write")
	}
	const want = `Pool of 1: 1 in use, 0 free, 0 waiting

UID  USER      LEASED  STATE        FOR  HELD BY
7    山田太郎  -       quarantined  0s   a failure: cannot remove \x1b[2J\u009b\u202e\U000e0001\n\tforged
8    -         -       scrubbing    0s   (no longer in the pool)
`
	if text.String() != want {
		t.Errorf("got\n%swant\n%s", &text, want)
	}
	var decoded pool
	if err := json.Unmarshal([]byte(encoded.String()), &decoded); err != nil || decoded.Leases[0].Problem != hostile ||
		strings.ContainsFunc(encoded.String(), func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		t.Errorf("the JSON is %q: %v", &encoded, err)
	}
}

func TestWhoPairsEntriesThatACrashRepeatedOrTheLogDropped(t *testing.T) {
	var log []linux.AuditEntry
	for i, line := range []string{"released old", "claimed ann", "claimed ann", "released ann", "released ann", "claimed bob", "claimed cy"} {
		event, user, _ := strings.Cut(line, " ")
		at := time.Unix(int64(10*(i+1)), 0)
		log = append(log, linux.AuditEntry{Time: at, UID: 7, User: user, Event: event}, linux.AuditEntry{Time: at, UID: 8, User: "other", Event: "claimed"})
	}
	log = slices.Insert(log, 4, linux.AuditEntry{Time: time.Unix(21, 0), UID: 7, User: "ann", Event: "exec"}) // which ends no lease
	for second, want := range map[int64][]string{5: nil, 10: {"old"}, 19: nil, 25: {"ann"}, 45: nil, 65: {"bob"}, 70: {"bob", "cy"}, 999: {"cy"}} {
		found := Who(log, 7, timespec.Span{From: time.Unix(second, 0), To: time.Unix(second+1, 0)}).(who).Tenures
		if got := each(found, func(t tenure) string { return t.User }); !slices.Equal(got, want) {
			t.Errorf("at %d it was %q, want %q", second, got, want)
		}
	}
}
