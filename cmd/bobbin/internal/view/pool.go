package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"bobbin/adapters/control"
	"bobbin/domain"
)

type pool struct {
	Time    time.Time    `json:"time"`
	Size    int          `json:"size"`
	Leases  []lease      `json:"leases"`
	Free    []domain.UID `json:"free"`
	Waiting []waiter     `json:"waiting"`
}

type lease struct {
	UID     domain.UID `json:"uid"`
	State   string     `json:"state"`
	User    string     `json:"user,omitempty"`
	Leased  time.Time  `json:"leased,omitzero"`
	Since   time.Time  `json:"state_since"`
	Holders []holder   `json:"holders"`
	Problem string     `json:"problem,omitempty"`
	Retired bool       `json:"retired,omitempty"`
}

type holder struct {
	App     domain.AppID `json:"application"`
	Purpose string       `json:"purpose"`
}

type waiter struct {
	Place int          `json:"place"`
	App   domain.AppID `json:"application"`
	User  string       `json:"user"`
}

// Pool shows each uid that is not free, and who waits for one.
func Pool(report control.Report) View { return poolOf(report) }

func poolOf(report control.Report) pool {
	inventory := report.Inventory
	v := pool{Time: report.Time, Leases: each(inventory.Leases, leaseOf), Free: append([]domain.UID{}, inventory.Free...), Waiting: []waiter{}}
	v.Size = report.PoolSize()
	users := inventory.Submitters()
	for i, id := range inventory.Queue {
		v.Waiting = append(v.Waiting, waiter{Place: i + 1, App: id, User: users[id]})
	}
	return v
}

func leaseOf(info domain.LeaseInfo) lease {
	return lease{
		UID: info.Tenant.UID, State: info.State.String(), User: info.Tenant.User, Leased: info.Leased, Since: info.Since,
		Holders: each(info.Holders, func(h domain.Holder) holder { return holder{App: h.App, Purpose: h.Purpose} }),
		Problem: info.Problem, Retired: info.Retired,
	}
}

func (v pool) render(p *page) {
	if v.Size == 0 && len(v.Leases) == 0 {
		p.line("This node has no pool.")
		return
	}
	p.line("Pool of %d: %d in use, %d free, %d waiting", v.Size, v.Size-len(v.Free), len(v.Free), len(v.Waiting))
	p.leases(v.Leases, v.Time)
	p.section("PLACE,WAITING,USER", each(v.Waiting, func(w waiter) []string { return []string{fmt.Sprint(w.Place), w.App.String(), w.User} }))
}

func (p *page) leases(leases []lease, now time.Time) {
	p.section("UID,USER,LEASED,STATE,FOR,HELD BY", each(leases, func(l lease) []string {
		leased := "-"
		if !l.Leased.IsZero() {
			leased = stamp(l.Leased)
		}
		return []string{fmt.Sprint(l.UID), cmp.Or(l.User, "-"), leased, l.State, age(l.Since, now), l.heldBy()}
	}))
}

func (l lease) heldBy() string {
	var reasons []string
	for i, h := range l.Holders {
		switch {
		case h.Purpose == "application":
			reasons = append(reasons, h.App.String())
		case !slices.Contains(l.Holders[:i], holder{App: h.App, Purpose: "application"}): // whose logs go without saying
			reasons = append(reasons, fmt.Sprintf("%s (%s)", h.App, h.Purpose))
		}
	}
	if l.Problem != "" {
		reasons = append(reasons, "a failure: "+l.Problem)
	}
	if l.Retired {
		reasons = append(reasons, "(no longer in the pool)")
	}
	return cmp.Or(strings.Join(reasons, ", "), "-")
}
