package domain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"bobbin/domain/internal/app"
	"bobbin/domain/internal/lease"
)

// pool hands out uids. A submitter's name and a uid never meet in one map, so no name can pass for an account.
type pool struct {
	size   int
	free   []UID               // the longest idle first
	byUID  map[UID]*tenancy    // all that are not free
	byUser map[string]*tenancy // those that are bound to a submitter
	queue  []*application      // first come, first served
}

func newPool(uids []UID) pool {
	return pool{size: len(uids), free: slices.Clone(uids), byUID: map[UID]*tenancy{}, byUser: map[string]*tenancy{}}
}

func (p *pool) enabled() bool { return p.size > 0 }

// enrol files a uid where its state says that it belongs.
func (p *pool) enrol(l *tenancy) {
	if l.state.Bound() {
		p.byUser[l.tenant.User] = l
	}
	if l.state != lease.Free {
		p.byUID[l.tenant.UID] = l
		return
	}
	delete(p.byUID, l.tenant.UID)
	if !l.retired {
		p.free = append(p.free, l.tenant.UID)
	}
}

func (p *pool) dequeue(a *application) {
	p.queue = slices.DeleteFunc(p.queue, func(other *application) bool { return other == a })
}

// serveQueue gives each waiting application its submitter's lease, or starts one while uids last.
func (c *Core) serveQueue() {
	p := &c.pool
	for _, a := range slices.Clone(p.queue) {
		switch l := p.byUser[a.tenant.User]; {
		case a.occupants.Len() == 0: // about to withdraw
		case l == nil && len(p.free) > 0:
			l = &tenancy{tenant: Tenant{User: a.tenant.User, UID: p.free[0]}}
			p.free = p.free[1:]
			l.move(c, lease.Claim, a.tenant.User)
		case l != nil && l.state != lease.Claiming:
			a.tenant = l.tenant
			a.moveBecause(c, app.Activate, "uid "+strconv.FormatUint(uint64(l.tenant.UID), 10))
		}
	}
}

// exhaustion explains to a submitter why no uid came free. It names no other submitter.
func (p *pool) exhaustion(waited time.Duration) string {
	counts := make([]int, len(lease.Lifecycle.States))
	var example *tenancy
	for _, l := range p.byUID { // neither the counts nor the minimum depend on the order
		counts[l.state]++
		if l.state == lease.Quarantined && (example == nil || l.tenant.UID < example.tenant.UID) {
			example = l
		}
	}
	var uses []string
	for state, count := range counts {
		if count > 0 {
			uses = append(uses, fmt.Sprintf("%d %s", count, lease.Lifecycle.States[state]))
		}
	}
	text := fmt.Sprintf("No pool user came free on this node within %s. The pool has %d: %s.", waited, p.size, strings.Join(uses, ", "))
	if example != nil {
		text += fmt.Sprintf(" Uid %d is quarantined because: %s", example.tenant.UID, example.problem)
	}
	return text
}
