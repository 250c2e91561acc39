package core

import "bobbin/domain"

// gauge is a file system's bytes, or its inodes.
type gauge struct {
	total, free int64
	// floor is what must stay free.
	floor int64
	// perSecond is more than a container is likely to take.
	perSecond int64
	// least is more than a launch takes, so that no container is blamed for its own directories.
	least int64
	of    func(domain.Bulk) int64
}

func (g gauge) room() int64 { return g.free - g.floor }

// isAmple reports whether a container would have to take much more to fill it.
func (g gauge) isAmple() bool { return g.room() >= g.total/10 }

// appendGauges leaves out what a file system does not count. A container is ended a margin before the limits of the rules.
func appendGauges(all []gauge, space domain.Space, rules domain.DiskRules) []gauge {
	if space.Bytes > 0 {
		all = append(all, gauge{
			total: space.Bytes, free: space.FreeBytes, floor: max(rules.Reserve(space.Bytes), rules.MinFreeBytes) + min(space.Bytes/100, 16<<30),
			perSecond: 2 << 30, least: 512 << 10, of: func(a domain.Bulk) int64 { return a.Bytes },
		})
	}
	if space.Inodes > 0 {
		all = append(all, gauge{
			total: space.Inodes, free: space.FreeInodes, floor: rules.Reserve(space.Inodes) + min(space.Inodes/100, 1<<20),
			perSecond: 100_000, least: 100, of: func(a domain.Bulk) int64 { return a.Inodes },
		})
	}
	return all
}
