package core

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"bobbin/domain"
)

// allocator hands out uids. A submitter's name and a uid never meet in one map, so no name can pass for an account.
//
// What holds a uid is a set of named holders, and not a count, so that a release can be repeated and cannot free a sibling's hold.
type allocator struct {
	size   int
	free   []domain.UID          // the longest idle first
	byUID  map[domain.UID]*lease // all that are not free
	byUser map[string]*lease     // those that are bound to a submitter
	queue  []*application        // first come, first served
}

func newAllocator(uids []domain.UID) allocator {
	return allocator{size: len(uids), free: slices.Clone(uids), byUID: map[domain.UID]*lease{}, byUser: map[string]*lease{}}
}

func (p *allocator) enabled() bool { return p.size > 0 }

func (p *allocator) hold(a *application, why purpose) {
	p.byUID[a.tenant.UID].holders.Add(holder{app: a.id, purpose: why})
}

func (p *allocator) release(a *application, why purpose) {
	p.byUID[a.tenant.UID].holders.Remove(holder{app: a.id, purpose: why})
}

// reindex files a uid where its state says that it belongs.
func (p *allocator) reindex(l *lease) {
	if l.state.Bound() {
		p.byUser[l.tenant.User] = l
	}
	if l.state != domain.LeaseFree {
		p.byUID[l.tenant.UID] = l
		return
	}
	delete(p.byUID, l.tenant.UID)
	if !l.retired {
		p.free = append(p.free, l.tenant.UID)
	}
}

func (p *allocator) dequeue(a *application) {
	p.queue = slices.DeleteFunc(p.queue, func(other *application) bool { return other == a })
}

// serveQueue gives each waiting application its submitter's lease, or starts one while uids last.
func (c *Core) serveQueue() {
	p := &c.pool
	for _, a := range slices.Clone(p.queue) {
		switch l := p.byUser[a.tenant.User]; {
		case a.occupants.Len() == 0: // about to withdraw
		case l == nil && len(p.free) > 0:
			l = &lease{tenant: domain.Tenant{User: a.tenant.User, UID: p.free[0]}, leased: c.now}
			p.free = p.free[1:]
			l.move(c, onClaim, a.tenant.User)
		case l != nil && l.state != domain.LeaseClaiming:
			a.tenant, a.turnedAway = l.tenant, 0
			a.moveBecause(c, onActivate, "uid "+strconv.FormatUint(uint64(l.tenant.UID), 10))
		}
	}
}

// exhaustion explains to a submitter why no uid came free. It names no other submitter.
func (p *allocator) exhaustion(waited time.Duration) string {
	counts := [domain.LeaseQuarantined + 1]int{}
	var example *lease
	for _, l := range p.byUID { // neither the counts nor the minimum depend on the order
		counts[l.state]++
		if l.state == domain.LeaseQuarantined && (example == nil || l.tenant.UID < example.tenant.UID) {
			example = l
		}
	}
	var uses []string
	for state, count := range counts {
		if count > 0 {
			uses = append(uses, fmt.Sprintf("%d %s", count, domain.LeaseState(state)))
		}
	}
	text := fmt.Sprintf("No pool user came free on this node within %s. The pool has %d: %s.", waited, p.size, strings.Join(uses, ", "))
	if example != nil {
		text += fmt.Sprintf(" Uid %d is quarantined because: %s", example.tenant.UID, example.problem)
	}
	return text
}

// patience is how long one of an application's containers waits for a uid.
//
// A waiting container holds its slot, and the scheduler knows nothing of pools. So two nodes can each be full of containers
// that only the other could run, and get out of that only if both abort one at about the same time. Equal waits keep
// them out of step for ever. So waits differ by up to a sixteenth, and a long run of aborts brings a run of short ones.
func (a *application) patience(wait time.Duration, id domain.ContainerID) time.Duration {
	const (
		goldenRatio           = 0x9e3779b97f4a7c15 // spreads consecutive numbers evenly
		fullWaits, shortWaits = 8, 56
	)
	share := uint64(id.Seq) * goldenRatio >> 56 // of 256
	if a.turnedAway%(fullWaits+shortWaits) >= fullWaits {
		return wait / 8 / 256 * time.Duration(share)
	}
	return wait + wait/16/256*time.Duration(share)
}
