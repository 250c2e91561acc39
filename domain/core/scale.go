package core

import (
	"slices"
	"time"

	"bobbin/domain"
)

// The pause between two looks at a disk is the time in which it could fill, within these bounds.
const (
	shortestLook = 250 * time.Millisecond
	longestLook  = time.Minute
)

// weightsLife is how long weights stand on a disk whose room changes little.
const weightsLife = 5 * time.Minute

// scale watches a disk's file system while applications have files there. A look at its free space is cheap. Weighing the containers walks
// their trees, so that waits until the room has halved or doubled, or has run out. Its fields are a snapshot's too.
type scale struct {
	Timer    uint64 `json:",omitempty"`
	Weighing bool   `json:",omitempty"` // the call in flight, or else the next, weighs the containers
	Device   uint64 `json:",omitempty"`
	Pressed  bool   `json:",omitempty"` // there was no room at the last look
	// Excused means that a check has found the disk full, and has waited for a weighing before it counts that against the node.
	Excused bool `json:",omitempty"`

	// These are of the last weighing.
	At      time.Time       `json:",omitzero"`
	Free    domain.Bulk     `json:",omitzero"`
	Weights []domain.Weight `json:",omitempty"`
	// These are of the last weighing at which there was ample room. Before one, BaseFree is of the first look.
	Base     []domain.Weight `json:",omitempty"`
	BaseFree *domain.Bulk    `json:",omitempty"`
}

func (c *Core) startScales() {
	if !c.config.Disks.Guard {
		return
	}
	for _, d := range c.disks {
		if s := &d.scale; s.Timer == 0 && !d.awaits(domain.OpWeigh) {
			s.Timer = c.setTimer(d.subject(), shortestLook)
		}
	}
}

// hasTenants reports whether any application has directories that its containers can write.
func (c *Core) hasTenants() bool {
	for _, a := range c.apps {
		if a.state >= domain.AppActive && a.state <= domain.AppCleaning {
			return true
		}
	}
	return false
}

// isOnDisk reports whether a container has been launched, and not yet removed.
func (ct *container) isOnDisk() bool {
	return ct.state >= domain.ContainerRunning && ct.state < domain.ContainerDone
}

func (d *disk) look(c *Core) {
	s := &d.scale
	switch {
	case !c.hasTenants():
		*s = scale{Device: s.Device, Excused: s.Excused}
		c.judgeExcused(d)
	case d.state == domain.DiskDead:
		s.Timer = c.setTimer(d.subject(), longestLook)
	default:
		request := domain.Weigh{Number: d.number, Disk: d.dir}
		if s.Weighing {
			request.Occupants = c.occupants()
		}
		c.call(d, request)
	}
}

func (c *Core) occupants() (all []domain.Occupant) {
	for _, a := range inOrder(c.apps) {
		occupant := domain.Occupant{App: a.id, Tenant: a.tenant}
		for _, ct := range a.occupants.Items() {
			if ct.isOnDisk() {
				occupant.Containers = append(occupant.Containers, ct.id())
			}
		}
		all = append(all, occupant)
	}
	return all
}

func (d *disk) weighed(c *Core, done domain.Done) {
	found := domain.Weigh{}.ResultOf(done)
	s, weighed := &d.scale, d.scale.Weighing
	s.Weighing = false
	if done.Err != nil {
		c.judgeExcused(d)
		s.Timer = c.setTimer(d.subject(), hostPatience/6)
		return
	}
	s.Device = found.Device
	pause := longestLook
	if c.watcher(d) == d {
		pause = d.read(c, &found, weighed)
	} else {
		s.Weights = nil
	}
	s.Timer = c.setTimer(d.subject(), pause)
}

// sharesWith reports whether a disk is this one, or a live one on its file system.
func (d *disk) sharesWith(other *disk) bool {
	return other == d || d.scale.Device != 0 && other.scale.Device == d.scale.Device && other.state != domain.DiskDead
}

// watcher returns the first disk on one's file system, which watches it for all.
func (c *Core) watcher(d *disk) *disk { return c.disks[slices.IndexFunc(c.disks, d.sharesWith)] }

// read acts on a look, and returns the pause before the next.
func (d *disk) read(c *Core, found *domain.Weighing, weighed bool) time.Duration {
	s, all := &d.scale, appendGauges(make([]gauge, 0, 2), found.Space, c.guardedRules(d))
	short := slices.IndexFunc(all, func(g gauge) bool { return g.room() < 0 })
	ample := !slices.ContainsFunc(all, func(g gauge) bool { return !g.isAmple() })
	newlyPressed := short >= 0 && !s.Pressed
	s.Pressed = short >= 0
	free := domain.Bulk{Bytes: found.Space.FreeBytes, Inodes: found.Space.FreeInodes}
	if s.BaseFree == nil {
		s.BaseFree = new(free)
	}

	if !weighed {
		s.Weighing = newlyPressed || s.isStale(c, all, ample) || c.isAnyExcused(d)
		if s.Weighing {
			return 0
		}
		return nextLook(all, c.config.Disks.ContainerBytes)
	}
	s.At, s.Free, s.Weights = c.now, free, found.Weights
	if ample {
		s.Base, s.BaseFree = s.Weights, new(free)
	}
	c.enforceDiskLimit()
	if short >= 0 && d.relieve(c, all[short]) {
		s.Pressed = false // so that it is weighed again if that was not enough
	} else {
		c.judgeExcused(d)
	}
	return nextLook(all, c.config.Disks.ContainerBytes)
}

// guardedRules returns the limits that no container may push a disk beyond: those of health if the node's depends on it, or else none.
func (c *Core) guardedRules(d *disk) domain.DiskRules {
	if c.config.Disks.CheckEvery > 0 && !c.isFitWithout(d) {
		return c.config.Disks
	}
	return domain.DiskRules{}
}

// isStale reports whether enough has changed since the last weighing to make another worth its cost.
func (s *scale) isStale(c *Core, all []gauge, ample bool) bool {
	limit := c.config.Disks.ContainerBytes
	age := c.now.Sub(s.At).Abs()
	if s.At.IsZero() || (s.Pressed || limit > 0) && age >= longestLook {
		return true
	}
	return slices.ContainsFunc(all, func(g gauge) bool {
		then := g.of(s.Free)
		switch step := g.of(domain.Bulk{Bytes: limit}) / 4; {
		case age >= weightsLife && g.free != then, step > 0 && then-g.free >= step:
			return true
		case g.room() < 0:
			return g.free < then/2
		default:
			return ample && (g.room() < (then-g.floor)/2 || g.room()/2 > then-g.floor)
		}
	})
}

func nextLook(all []gauge, limit int64) time.Duration {
	seconds := longestLook.Seconds()
	for _, g := range all {
		room := g.room()
		if room < 0 {
			room = g.free / 2
		}
		if step := g.of(domain.Bulk{Bytes: limit}) / 4; step > 0 {
			room = min(room, step)
		}
		seconds = min(seconds, float64(room)/float64(g.perSecond))
	}
	return max(time.Duration(seconds*1000)*time.Millisecond, shortestLook)
}

// isExcused reports whether a full disk may yet be relieved by ending a container, and if so has that looked into.
func (d *disk) isExcused(c *Core) bool {
	switch {
	case c.isRelieving():
		return true
	case !c.config.Disks.Guard || d.scale.Excused || !c.hasTenants():
		return false
	}
	d.scale.Excused = true
	if first := c.watcher(d); !first.awaits(domain.OpWeigh) {
		first.scale.Timer = c.setTimer(first.subject(), 0)
	}
	return true
}

func (c *Core) isAnyExcused(d *disk) bool {
	return slices.ContainsFunc(c.disks, func(other *disk) bool { return d.sharesWith(other) && other.awaitsVerdict() })
}

func (d *disk) awaitsVerdict() bool {
	return d.scale.Excused && d.Fault == "" && d.state == domain.DiskTight
}

// judgeExcused repeats the checks that have waited in vain for relief.
func (c *Core) judgeExcused(d *disk) {
	for _, other := range c.disks {
		if d.sharesWith(other) && other.awaitsVerdict() {
			other.suspect(c)
		}
	}
}
