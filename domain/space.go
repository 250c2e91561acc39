package domain

import (
	"cmp"
	"fmt"
)

// Bulk is an amount of disk.
type Bulk struct{ Bytes, Inodes int64 }

// Plus returns the sum of two amounts.
func (a Bulk) Plus(b Bulk) Bulk { return Bulk{a.Bytes + b.Bytes, a.Inodes + b.Inodes} }

func (a Bulk) String() string { return fmt.Sprintf("%d MiB in %d files", a.Bytes>>20, a.Inodes) }

// Occupant is an application that may have files on the disks, with those of its containers that have been launched and not yet removed.
type Occupant struct {
	App        AppID
	Tenant     Tenant
	Containers []ContainerID
}

// Weight is what a container holds of a file system: its directory, its private ones, its logs, and deleted
// files that it keeps open. Without a container, it is all else of the application's, but for its resources.
type Weight struct {
	App       AppID
	Container ContainerID `json:",omitzero"`
	Bulk
}

// Weighing is a look at one file system.
type Weighing struct {
	Space Space
	// Device is the same for directories that share a file system.
	Device  uint64
	Weights []Weight `json:",omitempty"`
}

// Reserve returns how much of a total must stay free by the percentage.
func (rules DiskRules) Reserve(total int64) int64 {
	return max(int64(float64(total)*(100-cmp.Or(rules.MaxPercent, 100))/100), 1)
}

// String says what is free.
func (s Space) String() string {
	return fmt.Sprintf("%d of %d MiB and %d of %d inodes are free", s.FreeBytes>>20, s.Bytes>>20, s.FreeInodes, s.Inodes)
}

// DownloadHeadroom returns how much of a disk a download that begins now must leave free. That keeps it short
// of the point at which the disk is tight, or a container would be ended. On a disk near or past that point, it may take half of what is left.
func (rules DiskRules) DownloadHeadroom(space Space) Bulk {
	headroom := func(total, free, reserve int64) int64 {
		if free <= reserve {
			return free / 2
		}
		return reserve + min(total/50, (free-reserve)/2)
	}
	return Bulk{
		Bytes:  headroom(space.Bytes, space.FreeBytes, max(rules.Reserve(space.Bytes), rules.MinFreeBytes)),
		Inodes: headroom(space.Inodes, space.FreeInodes, rules.Reserve(space.Inodes)),
	}
}
