package core

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"bobbin/domain"
)

// fillerNoticeTime is how long the node's health report names a container that it has ended for filling a disk.
const fillerNoticeTime = time.Hour

// fillers is what is known of the containers that were ended for filling a disk. Its fields are a snapshot's too.
type fillers struct {
	// Leaving are those whose files are still there.
	Leaving []domain.ContainerID `json:",omitempty"`
	// App is the one whose shared files are to go after them, and Thinning means that those are going.
	App      domain.AppID `json:",omitzero"`
	Thinning bool         `json:",omitempty"`
	At       time.Time    `json:",omitzero"`
	Notice   string       `json:",omitempty"`
}

// isRelieving reports whether room is about to come. A removal that hangs is not waited for.
func (c *Core) isRelieving() bool {
	f := &c.fillers
	return (len(f.Leaving) > 0 || f.App != domain.AppID{}) && c.now.Sub(f.At).Abs() < hostPatience
}

// relieve makes room on a disk, from the caches or else by ending whoever has taken it. It reports whether room is to come.
func (d *disk) relieve(c *Core, short gauge) bool {
	if c.isRelieving() {
		return true
	}
	var leaving int64
	for _, other := range c.disks {
		if d.sharesWith(other) {
			c.evictFrom(other.dir, max(short.of(domain.Bulk{Bytes: -short.room()}), 1)-leaving)
			leaving += c.caches.leaving[other.dir]
		}
	}
	return leaving > 0 || d.endFiller(c, short)
}

// share is a [domain.Weight] of something that the core knows, by one gauge.
type share struct {
	domain.Weight
	user  string
	taken int64 // since there was ample room
}

// endFiller picks the submitter who has taken most of late, and then their part that has. Holding much, but no more than before, fills nothing.
func (d *disk) endFiller(c *Core, short gauge) bool {
	shares, takenBy := d.scale.shares(c, short), map[string]int64{}
	var taken int64
	for _, s := range shares {
		takenBy[s.user] += s.taken
		taken += s.taken
	}
	if lost := short.of(*d.scale.BaseFree) - short.free; len(shares) == 0 || taken < lost/3 { // something else fills it
		return false
	}
	worst := slices.MaxFunc(shares, func(a, b share) int {
		return cmp.Or(cmp.Compare(takenBy[a.user], takenBy[b.user]), cmp.Compare(a.taken, b.taken))
	})
	// Otherwise ending a container would not help.
	if takenBy[worst.user] < max(-short.room(), min(short.total/100, short.free), short.least) {
		return false
	}

	if worst.Container == (domain.ContainerID{}) {
		return c.apps[worst.App].giveUpShared(c, d, worst.Bulk)
	}
	if ct := c.containers[worst.Container.Subject()]; ct != nil && ct.isOnDisk() { // or else its room has come already
		ct.endForFilling(c, d, "It", worst.Bulk)
		c.blame(fillers{Leaving: []domain.ContainerID{ct.id()}}, "%s of %s was killed for filling the disk of %s", ct.id(), worst.user, d.dir)
	}
	return true
}

// giveUpShared ends an application's containers, and then deletes what it keeps beside their directories. It reports whether that can help.
func (a *application) giveUpShared(c *Core, d *disk, held domain.Bulk) bool {
	victims := slices.DeleteFunc(slices.Clone(a.occupants.Items()), func(ct *container) bool { return ct.state != domain.ContainerRunning })
	if a.state < domain.AppActive || a.state > domain.AppCleaning || a.surplus.Blamed && len(victims) == 0 { // it has only logs
		return false
	}
	for _, ct := range victims {
		ct.endForFilling(c, d, "Its application", held)
	}
	a.surplus.Blamed = true
	c.wake(a)
	c.blame(fillers{Leaving: project(victims, (*container).id), App: a.id},
		"%s of %s has lost its containers and its local files for filling the disk of %s", a.id, a.tenant.User, d.dir)
	return true
}

func (ct *container) endForFilling(c *Core, d *disk, holder string, held domain.Bulk) {
	ct.forceFor(c, fmt.Sprintf("Container killed for filling the disk of %s. %s had %s there.", d.dir, holder, held))
}

func (c *Core) blame(culprits fillers, format string, args ...any) {
	culprits.At, culprits.Notice = c.now, fmt.Sprintf(format, args...)
	c.fillers = culprits
	c.wake(&c.health)
}

func (s *scale) shares(c *Core, g gauge) (all []share) {
	type part struct {
		app       domain.AppID
		container domain.ContainerID
	}
	before := map[part]int64{}
	for _, w := range s.Base {
		before[part{w.App, w.Container}] = g.of(w.Bulk)
	}
	for _, w := range s.Weights {
		if a := c.apps[w.App]; a != nil {
			all = append(all, share{Weight: w, user: a.tenant.User, taken: max(g.of(w.Bulk)-before[part{w.App, w.Container}], 0)})
		}
	}
	return all
}

func (ct *container) isFiller(c *Core) bool { return slices.Contains(c.fillers.Leaving, ct.id()) }

// madeRoom follows a container's removal.
func (ct *container) madeRoom(c *Core) {
	if !ct.isFiller(c) {
		return
	}
	c.fillers.Leaving = slices.DeleteFunc(slices.Clone(c.fillers.Leaving), func(id domain.ContainerID) bool { return id == ct.id() })
	c.expectRoom()
}

// madeRoom follows the removal of an application's shared files.
func (a *application) madeRoom(c *Core) {
	if c.fillers.App == a.id {
		c.fillers.App, c.fillers.Thinning = domain.AppID{}, false
		c.expectRoom()
	}
}

func (c *Core) expectRoom() {
	for _, d := range c.disks {
		d.scale.Excused = false
	}
	c.suspectDisks()
}

func (c *Core) enforceDiskLimit() {
	limit := c.config.Disks.ContainerBytes
	if limit == 0 {
		return
	}
	held := map[domain.ContainerID]int64{}
	for _, d := range c.disks {
		for _, w := range d.scale.Weights {
			held[w.Container] += w.Bytes
		}
	}
	for _, ct := range slices.Clone(c.node.live.Items()) {
		if ct.state == domain.ContainerRunning && held[ct.id()] > limit {
			ct.forceFor(c, fmt.Sprintf("Container killed for using %d MiB of disk, which is beyond the limit of %d MiB.", held[ct.id()]>>20, limit>>20))
		}
	}
}

func (c *Core) fillerFindings() []string {
	if c.fillers.Notice == "" || c.now.Sub(c.fillers.At).Abs() >= fillerNoticeTime {
		return nil
	}
	return []string{c.fillers.Notice}
}
