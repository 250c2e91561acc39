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

// allocator hands out uids. A submitter's name and a uid never meet in one map, so no name can pass for an account.
//
// Its operations are those of Hadoop's proposed SecureModeLocalUserAllocator. Each count there is
// a set of named holders here, so that doing one twice is harmless and cannot release a sibling's hold.
type allocator struct {
	size   int
	free   []UID               // the longest idle first
	byUID  map[UID]*tenancy    // all that are not free
	byUser map[string]*tenancy // those that are bound to a submitter
	queue  []*application      // first come, first served
}

func newAllocator(uids []UID) allocator {
	return allocator{size: len(uids), free: slices.Clone(uids), byUID: map[UID]*tenancy{}, byUser: map[string]*tenancy{}}
}

func (p *allocator) enabled() bool { return p.size > 0 }

// runAsLocalUser returns a submitter's lease, or nil.
func (p *allocator) runAsLocalUser(user string) *tenancy { return p.byUser[user] }

func (p *allocator) allocate(a *application)                  { p.hold(a, forApplication) }
func (p *allocator) deallocate(a *application)                { p.release(a, forApplication) }
func (p *allocator) incrementFileOpCount(a *application)      { p.hold(a, forFiles) }
func (p *allocator) decrementFileOpCount(a *application)      { p.release(a, forFiles) }
func (p *allocator) incrementLogHandlingCount(a *application) { p.hold(a, forLogs) }
func (p *allocator) decrementLogHandlingCount(a *application) { p.release(a, forLogs) }

func (p *allocator) hold(a *application, why purpose) {
	p.byUID[a.tenant.UID].holders.Add(holder{a.id, why})
}

func (p *allocator) release(a *application, why purpose) {
	p.byUID[a.tenant.UID].holders.Remove(holder{a.id, why})
}

// enrol files a uid where its state says that it belongs.
func (p *allocator) enrol(l *tenancy) {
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

func (p *allocator) dequeue(a *application) {
	p.queue = slices.DeleteFunc(p.queue, func(other *application) bool { return other == a })
}

// serveQueue gives each waiting application its submitter's lease, or starts one while uids last.
func (c *Core) serveQueue() {
	p := &c.pool
	for _, a := range slices.Clone(p.queue) {
		switch l := p.runAsLocalUser(a.tenant.User); {
		case a.occupants.Len() == 0: // about to withdraw
		case l == nil && len(p.free) > 0:
			l = &tenancy{tenant: Tenant{User: a.tenant.User, UID: p.free[0]}, leased: c.now}
			p.free = p.free[1:]
			l.move(c, lease.Claim, a.tenant.User)
		case l != nil && l.state != lease.Claiming:
			a.tenant = l.tenant
			a.moveBecause(c, app.Activate, "uid "+strconv.FormatUint(uint64(l.tenant.UID), 10))
		}
	}
}

// exhaustion explains to a submitter why no uid came free. It names no other submitter.
func (p *allocator) exhaustion(waited time.Duration) string {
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

// staggered lengthens a wait by up to a sixteenth, differently for each container. With equal waits,
// aborts and heartbeats can fall into step so that the scheduler offers the same full node for ever.
func staggered(wait time.Duration, id ContainerID) time.Duration {
	const goldenRatio = 0x9e3779b97f4a7c15 // spreads consecutive numbers evenly
	return wait + wait/16/256*time.Duration(uint64(id.Seq)*goldenRatio>>56)
}
