package core

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/internal/lifecycle"
)

// disk is the disk of one local or log directory.
type disk struct {
	work
	diskFacts
	state       domain.DiskState
	number      domain.DiskNumber
	dir         string
	local, logs bool
	doubted     []*resource // whose fetch has failed, perhaps for this disk's fault
	scale       scale
}

type diskFacts struct {
	Fault    string    `json:",omitempty"` // why it counts against the node's health, if it does
	Judged   time.Time `json:",omitzero"`  // when it last could have come to that for being full
	Due      bool      // a check is wanted now
	Headroom int64     // the bytes that it can take before it is tight, less what was fetched since the check
}

var diskLife = lifecycle.Compile("disk",
	from(domain.DiskSound, domain.DiskDead).To(domain.DiskTight, onFill),
	from(domain.DiskSound, domain.DiskTight).To(domain.DiskDead, onFail),
	from(domain.DiskTight, domain.DiskDead).To(domain.DiskSound, onRecover),
)

// hostPatience is how long a disk or the warden may take over a check before it counts as dead.
const hostPatience = time.Minute

func newDisks(config *domain.Config) (disks []*disk) {
	for _, dir := range slices.Concat(config.LocalDirs, config.LogDirs) {
		if !slices.ContainsFunc(disks, func(d *disk) bool { return d.dir == dir }) {
			disks = append(disks, &disk{
				number: domain.DiskNumber(len(disks) + 1), dir: dir, diskFacts: diskFacts{Headroom: math.MaxInt64, Due: config.Disks.CheckEvery > 0},
				local: slices.Contains(config.LocalDirs, dir), logs: slices.Contains(config.LogDirs, dir),
			})
		}
	}
	return disks
}

// localDisk returns nil for a directory that is no longer a local one.
func (c *Core) localDisk(dir string) *disk {
	if d := c.diskAt(dir); d != nil && d.local {
		return d
	}
	return nil
}

func (c *Core) diskAt(dir string) *disk {
	for _, d := range c.disks {
		if d.dir == dir {
			return d
		}
	}
	return nil
}

func (d *disk) subject() domain.Subject { return d.number.Subject() }
func (*disk) record() domain.Record     { return nil }

func (d *disk) suspect(c *Core) {
	d.Due = true
	c.wake(d)
}

// took notes a download, so that the one which makes the disk tight is noticed at once.
func (d *disk) took(c *Core, bytes int64) {
	d.Headroom -= bytes
	if d.Headroom < 0 {
		d.suspect(c)
	}
}

func (d *disk) act(c *Core) {
	switch {
	case d.busy() && d.timer == 0: // it has outlasted all patience, so nothing waits for it
		d.settleDoubts(c, true)
	case d.busy():
	case d.Due:
		d.Due = false
		c.call(d, domain.CheckDisk{Number: d.number, Disk: d.dir})
		c.sleep(d, hostPatience)
	case d.timer == 0 && c.config.Disks.CheckEvery > 0:
		c.sleep(d, c.config.Disks.CheckEvery)
	case d.timer == 0 && d.state != domain.DiskSound: // or it would be shunned for ever
		c.sleep(d, lastRetry)
	}
}

func (d *disk) timeUp(c *Core) {
	if !d.busy() {
		d.Due = true
	} else {
		d.die(c, fmt.Sprintf("it has not answered for %s", hostPatience))
	}
}

func (d *disk) answered(c *Core, done domain.Done) {
	switch done.Op {
	case domain.OpCheckDisk:
		d.checked(c, done)
	case domain.OpWeigh:
		d.weighed(c, done)
	default:
		unforeseen(done)
	}
}

func (d *disk) checked(c *Core, done domain.Done) {
	space := domain.CheckDisk{}.ResultOf(done)
	d.timer = 0
	c.wake(&c.health)
	if done.FailedAs(domain.Shortage) {
		d.settleDoubts(c, true)
		return
	}
	if done.Err != nil {
		d.die(c, done.Why())
		return
	}
	d.Headroom = headroom(rulesFor(c.config.Disks, d.state), space)
	if d.Headroom >= 0 {
		d.Fault, d.Judged = "", d.judgedAt(c)
		d.scale.Excused = false
		d.become(c, domain.DiskSound, onRecover, "")
		d.settleDoubts(c, false)
		return
	}
	d.become(c, domain.DiskTight, onFill, space.String())
	c.evictFrom(d.dir, -d.Headroom)
	relieved := c.caches.leaving[d.dir] > 0
	// An unhealthy node loses all its containers. So a disk is judged only once in
	// an interval, and not while removals or a failed download may yet make room.
	if at := d.judgedAt(c); d.Fault != "" || at != d.Judged && !relieved && !slices.ContainsFunc(d.doubted, (*resource).isHeld) && !d.isExcused(c) {
		d.Fault, d.Judged = space.String(), at
	}
	d.settleDoubts(c, relieved || slices.ContainsFunc(c.disks, func(other *disk) bool { return other.local && other.state == domain.DiskSound }))
}

// judgedAt returns the present, if an interval has passed since the disk was last judged.
func (d *disk) judgedAt(c *Core) time.Time {
	if c.now.Sub(d.Judged).Abs() >= c.config.Disks.CheckEvery {
		return c.now
	}
	return d.Judged
}

// rulesFor returns the thresholds for a disk in some state.
func rulesFor(rules domain.DiskRules, state domain.DiskState) domain.DiskRules {
	if state != domain.DiskSound {
		rules.MaxPercent = min(cmp.Or(rules.MaxPercent, 100), cmp.Or(rules.GoodPercent, 100))
		rules.MinFreeBytes = max(rules.MinFreeBytes, rules.GoodFreeBytes)
	}
	return rules
}

func (d *disk) become(c *Core, state domain.DiskState, cause trigger, detail string) {
	if d.state == state {
		return
	}
	if d.state == domain.DiskDead { // what was stranded there can go
		wakeAll(c, inOrder(c.caches.byID))
	}
	transit(c, d, diskLife, &d.state, cause, detail)
}

// die gives up all that is cached on the disk. Containers that still wait for any of it fetch it again.
func (d *disk) die(c *Core, cause string) {
	d.become(c, domain.DiskDead, onFail, cause)
	d.Fault = cause
	c.wake(&c.health)
	for _, r := range inOrder(c.caches.byID) {
		if r.entry.Disk == d.dir && r.state < domain.ResourceStale {
			r.Failure, r.Blameless = fmt.Sprintf("Could not keep %s: the disk of %s has failed: %s", r.source, d.dir, cause), true
			r.discard(c, "its disk has failed")
			d.doubted = append(d.doubted, r)
		}
	}
	d.settleDoubts(c, true)
}

func (d *disk) settleDoubts(c *Core, hope bool) {
	for _, r := range d.doubted {
		r.tellHolders(c, hope)
	}
	d.doubted = nil
}

// headroom returns how many more bytes a disk can take before it is tight. A lack
// of inodes counts as one of endless bytes, since entries' inodes are not known.
func headroom(rules domain.DiskRules, space domain.Space) int64 {
	switch {
	case space.Inodes > 0 && space.FreeInodes < rules.Reserve(space.Inodes):
		return math.MinInt64 / 2
	case space.Bytes > 0:
		return space.FreeBytes - max(rules.Reserve(space.Bytes), rules.MinFreeBytes)
	default:
		return math.MaxInt64
	}
}
