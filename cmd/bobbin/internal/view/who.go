package view

import (
	"cmp"
	"slices"
	"time"

	"bobbin/adapters/linux"
	"bobbin/cmd/bobbin/internal/timespec"
	"bobbin/domain"
)

type who struct {
	UID  domain.UID `json:"uid"`
	From time.Time  `json:"from,omitzero"`
	To   time.Time  `json:"to,omitzero"`
	// AssumedZone is the zone of a time that was given without one.
	AssumedZone string    `json:"assumed_zone,omitempty"`
	LogBegins   time.Time `json:"log_begins,omitzero"`
	Tenures     []tenure  `json:"leases"`
}

// tenure lacks Claimed if that is older than the log, and Released if the uid is still held.
type tenure struct {
	User     string    `json:"user"`
	Claimed  time.Time `json:"claimed,omitzero"`
	Released time.Time `json:"released,omitzero"`
}

// Who shows the submitters who had a uid during a span, or ever if that is zero.
func Who(log []linux.AuditEntry, uid domain.UID, span timespec.Span) View {
	v := who{UID: uid, From: span.From, To: span.To, AssumedZone: span.AssumedZone, Tenures: tenures(log, uid)}
	if len(log) > 0 {
		v.LogBegins = log[0].Time
	}
	if !span.From.IsZero() {
		v.Tenures = slices.DeleteFunc(v.Tenures, func(t tenure) bool {
			// Of a claim that is older than the log, it is only known that it held when the log began.
			claimed := cmp.Or(t.Claimed, v.LogBegins)
			return !claimed.Before(span.To) || !t.Released.IsZero() && t.Released.Before(span.From)
		})
	}
	return v
}

// tenures pairs a uid's entries, of which a crash may have repeated some.
func tenures(log []linux.AuditEntry, uid domain.UID) []tenure {
	all := []tenure{}
	for _, entry := range log {
		if entry.UID != uid || entry.Event == "exec" {
			continue
		}
		last := len(all) - 1
		held, claim := last >= 0 && all[last].Released.IsZero(), entry.Event == "claimed"
		if held && claim && all[last].User == entry.User {
			continue
		}
		if held { // a claim is made only on a clean uid, so it ends the one before too
			all[last].Released = entry.Time
		}
		if claim {
			all = append(all, tenure{User: entry.User, Claimed: entry.Time})
		} else if last < 0 && entry.User != "" {
			all = append(all, tenure{User: entry.User, Released: entry.Time})
		}
	}
	return all
}

func (v who) render(p *page) {
	const layout = "2006-01-02 15:04:05.999 -07:00"
	during := ""
	if !v.From.IsZero() {
		during = " from " + v.From.Format(layout) + " to " + v.To.Format(layout)
	}
	switch {
	case len(v.Tenures) > 0:
		p.line("Leases of uid %d%s", v.UID, during)
	case v.LogBegins.IsZero():
		p.line("The audit log is empty.")
	case v.From.Before(v.LogBegins):
		p.line("The audit log has no lease of uid %d%s, but it begins only at %s.", v.UID, during, stamp(v.LogBegins))
	default:
		p.line("The audit log has no lease of uid %d%s.", v.UID, during)
	}
	if v.AssumedZone != "" {
		p.line("The time names no zone, so this host's is assumed: %s.", v.AssumedZone)
	}
	stampOr := func(t time.Time, otherwise string) string {
		if t.IsZero() {
			return otherwise
		}
		return fineStamp(t)
	}
	p.section("USER,CLAIMED,RELEASED", each(v.Tenures, func(t tenure) []string {
		return []string{t.User, stampOr(t.Claimed, "before the log begins"), stampOr(t.Released, "not yet")}
	}))
}
