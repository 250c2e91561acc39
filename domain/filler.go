package domain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"bobbin/domain/internal/container"
)

// fillerNoticeTime is how long the node's health report names a container that it has ended for filling a disk.
const fillerNoticeTime = time.Hour

// fillers is what is known of the containers that were ended for filling a disk. Its fields are a snapshot's too.
type fillers struct {
	// Leaving are those whose files are still there.
	Leaving []ContainerID `json:",omitempty"`
	// WithShared means that what their application keeps beside its containers' directories goes with them.
	WithShared bool      `json:",omitempty"`
	At         time.Time `json:",omitzero"`
	Notice     string    `json:",omitempty"`
}

// isRelieving reports whether room is about to come. A removal that hangs is not waited for.
func (c *Core) isRelieving() bool {
	return len(c.fillers.Leaving) > 0 && c.now.Sub(c.fillers.At).Abs() < hostPatience
}

// relieve makes room on a disk, from the caches or else by ending whoever has taken it. It reports whether room is to come.
func (v *volume) relieve(c *Core, short gauge) bool {
	if c.isRelieving() {
		return true
	}
	var leaving int64
	for _, sharer := range c.sharers(v) {
		c.evictFrom(sharer.dir, max(short.of(Bulk{Bytes: -short.room()}), 1)-leaving)
		leaving += c.caches.leaving[sharer.dir]
	}
	return leaving > 0 || v.endFiller(c, short)
}

// share is a [Weight] of something that the core knows, by one gauge.
type share struct {
	Weight
	user  string
	taken int64 // since there was ample room
}

// endFiller picks the submitter who has taken most of late, and then their part that has. Holding much, but no more than before, fills nothing.
func (v *volume) endFiller(c *Core, short gauge) bool {
	shares, takenBy := v.scale.shares(c, short), map[string]int64{}
	var taken int64
	for _, s := range shares {
		takenBy[s.user] += s.taken
		taken += s.taken
	}
	if lost := short.of(*v.scale.BaseFree) - short.free; len(shares) == 0 || taken < lost/3 { // something else fills it
		return false
	}
	worst := slices.MaxFunc(shares, func(a, b share) int {
		return cmp.Or(cmp.Compare(takenBy[a.user], takenBy[b.user]), cmp.Compare(a.taken, b.taken))
	})
	// Otherwise ending a container would not help.
	if takenBy[worst.user] < max(-short.room(), min(short.total/100, short.free), short.least) {
		return false
	}

	shared := worst.Container == ContainerID{}
	victims := slices.DeleteFunc(slices.Clone(c.apps[worst.App].occupants.Items()), func(t *task) bool {
		return t.state != container.Running || !shared && t.id() != worst.Container
	})
	if len(victims) == 0 {
		return false
	}
	holder := "It"
	if shared {
		holder = "Its application"
	}
	for _, t := range victims {
		t.forceFor(c, fmt.Sprintf("Container killed for filling the disk of %s. %s had %s there.", v.dir, holder, worst.Bulk))
	}
	c.fillers = fillers{
		Leaving: project(victims, (*task).id), WithShared: shared, At: c.now,
		Notice: fmt.Sprintf("%s of %s was killed for filling the disk of %s", victims[0].id(), worst.user, v.dir),
	}
	c.wake(&c.fitness)
	return true
}

func (s *scale) shares(c *Core, g gauge) (all []share) {
	type part struct {
		app       AppID
		container ContainerID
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

// takesShared reports whether a container's removal is to take its application's other files too.
func (t *task) takesShared(c *Core) bool { return c.fillers.WithShared && t.isFiller(c) }

func (t *task) isFiller(c *Core) bool { return slices.Contains(c.fillers.Leaving, t.id()) }

// madeRoom follows a container's removal.
func (t *task) madeRoom(c *Core) {
	if !t.isFiller(c) {
		return
	}
	c.fillers.Leaving = slices.DeleteFunc(slices.Clone(c.fillers.Leaving), func(id ContainerID) bool { return id == t.id() })
	for _, v := range c.volumes {
		v.scale.Excused = false
	}
	c.suspectDisks()
}

func (c *Core) enforceDiskLimit() {
	limit := c.config.Disks.ContainerBytes
	if limit == 0 {
		return
	}
	held := map[ContainerID]int64{}
	for _, v := range c.volumes {
		for _, w := range v.scale.Weights {
			held[w.Container] += w.Bytes
		}
	}
	for _, t := range slices.Clone(c.node.live.Items()) {
		if t.state == container.Running && held[t.id()] > limit {
			t.forceFor(c, fmt.Sprintf("Container killed for using %d MiB of disk, which is beyond the limit of %d MiB.", held[t.id()]>>20, limit>>20))
		}
	}
}

func (c *Core) fillerFindings() []string {
	if c.fillers.Notice == "" || c.now.Sub(c.fillers.At).Abs() >= fillerNoticeTime {
		return nil
	}
	return []string{c.fillers.Notice}
}
