package core

import (
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/internal/lifecycle"
	"bobbin/domain/internal/set"
)

// lease is a uid that is not free.
type lease struct {
	work
	state   domain.LeaseState
	tenant  domain.Tenant // keeps the last submitter until the uid is free
	since   time.Time     // in this state
	leased  time.Time     // to this submitter
	holders set.Set[holder]
	problem string // why it is quarantined
	strikes int    // quarantines in a row
	retired bool   // the pool no longer has this uid
}

var leaseLife = lifecycle.Compile("lease",
	from(domain.LeaseFree).To(domain.LeaseClaiming, onClaim),
	from(domain.LeaseClaiming).To(domain.LeaseLeased, onClaimed),
	from(domain.LeaseLeased).To(domain.LeaseDraining, onDrain),
	from(domain.LeaseDraining).To(domain.LeaseLeased, onResume),
	from(domain.LeaseDraining, domain.LeaseQuarantined, domain.LeaseFree).To(domain.LeaseScrubbing, onScrub),
	from(domain.LeaseScrubbing).To(domain.LeaseFree, onScrubbed),
	from(domain.LeaseClaiming, domain.LeaseScrubbing).To(domain.LeaseQuarantined, onFail),
)

// holder is one named reason why a uid cannot be given to someone else.
type holder struct {
	app      domain.AppID
	purpose  purpose
	download domain.ResourceID
}

type purpose string

const (
	forApplication purpose = "application"
	forFiles       purpose = "deletion"
	forLogs        purpose = "logs"
	forDownload    purpose = "download"
)

func (l *lease) subject() domain.Subject { return l.tenant.UID.Subject() }

func (l *lease) move(c *Core, cause trigger, detail string) {
	if l.state.Bound() {
		delete(c.pool.byUser, l.tenant.User)
	}
	move(c, l, leaseLife, &l.state, cause, detail)
	l.since = c.now
	c.pool.reindex(l)
}

func (l *lease) runsApplication() bool {
	return slices.ContainsFunc(l.holders.Items(), func(h holder) bool { return h.purpose == forApplication })
}

func (l *lease) act(c *Core) {
	if !l.idle() {
		return
	}
	switch l.state {
	case domain.LeaseClaiming:
		c.call(l, domain.Claim{Tenant: l.tenant})
	case domain.LeaseLeased:
		if !l.runsApplication() {
			l.move(c, onDrain, l.tenant.User)
		}
	case domain.LeaseDraining:
		if l.runsApplication() {
			l.move(c, onResume, l.tenant.User)
		} else if l.holders.Len() == 0 {
			l.move(c, onScrub, l.tenant.User)
		}
	case domain.LeaseScrubbing:
		c.call(l, domain.Scrub{UID: l.tenant.UID, Stray: l.tenant.User == ""})
	case domain.LeaseQuarantined:
		c.sleep(l, backoff(l.strikes, lastRetry))
	}
}

func (l *lease) answered(c *Core, done domain.Done) {
	l.problem = done.Why()
	switch {
	case done.Err != nil:
		l.strikes++
		l.move(c, onFail, l.problem)
	case l.state == domain.LeaseClaiming:
		l.move(c, onClaimed, l.tenant.User)
	default:
		l.move(c, onScrubbed, l.tenant.User)
		l.tenant.User = ""
		c.freeStrayGPUs(l.tenant.UID)
	}
	c.serveQueue()
}

func (l *lease) timeUp(c *Core) { l.move(c, onScrub, l.tenant.User) }

func (l *lease) record() domain.Record {
	if l.state == domain.LeaseFree && l.retired {
		return nil
	}
	// A free uid has a record too, for the order in which uids go out.
	return domain.LeaseRecord{Tenant: l.tenant, State: l.state, Since: l.since, Leased: l.leased, Problem: l.problem}
}

func leaseFrom(r domain.LeaseRecord) *lease {
	return &lease{state: r.State, tenant: r.Tenant, since: r.Since, leased: r.Leased, problem: r.Problem}
}
