package tree

import (
	"fmt"
	"math"
	"os"
	"sync"

	"bobbin/adapters/internal/diskspace"
	"bobbin/domain"
)

const (
	// entryBytes is what a name and the unused end of a block are taken to cost.
	entryBytes = 4 << 10
	// Between two looks at the disk, a download takes at most this share of the room, since others write too.
	allowanceShare = 64
	mostAllowance  = 16 << 20
)

// Room keeps one download from filling its disk. A nil Room allows everything.
type Room struct {
	disk     *os.File
	headroom domain.Bulk

	mutex            sync.Mutex
	taken, allowance domain.Bulk
}

// NewRoom watches the file system of an open directory.
func NewRoom(disk *os.File, rules domain.DiskRules) (*Room, error) {
	space, err := diskspace.Of(disk)
	return &Room{disk: disk, headroom: rules.DownloadHeadroom(space)}, err
}

// expect fails as [domain.Cramped] or [domain.Oversized] unless the disk can spare so much more.
func (r *Room) expect(more domain.Bulk) error {
	if r == nil {
		return nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if more.Bytes <= r.allowance.Bytes && more.Inodes <= r.allowance.Inodes {
		return nil
	}
	space, err := diskspace.Of(r.disk)
	if err != nil {
		return err
	}
	spare := domain.Bulk{Bytes: spareOf(space.Bytes, space.FreeBytes, r.headroom.Bytes), Inodes: spareOf(space.Inodes, space.FreeInodes, r.headroom.Inodes)}
	switch needed := r.taken.Plus(more); {
	case more.Bytes > spare.Bytes:
		const mib = 1 << 20
		amounts := fmt.Sprintf("it needs at least %d MiB, and the disk can spare %d of its %d", (needed.Bytes+mib-1)/mib, (r.taken.Bytes+spare.Bytes)/mib, space.Bytes/mib)
		// How much more an archive has to come is not known, so this asks for ample.
		return lack(amounts, needed.Bytes, space.Bytes-r.headroom.Bytes, space.Bytes, needed.Bytes-spare.Bytes+space.Bytes/50)
	case more.Inodes > spare.Inodes:
		amounts := fmt.Sprintf("it needs at least %d inodes, and the disk can spare %d of its %d", needed.Inodes, r.taken.Inodes+spare.Inodes, space.Inodes)
		return lack(amounts, needed.Inodes, space.Inodes-r.headroom.Inodes, space.Inodes, max(space.Bytes, 1))
	}
	r.allowance = domain.Bulk{Bytes: min(spare.Bytes/allowanceShare, mostAllowance), Inodes: spare.Inodes / allowanceShare}
	return nil
}

// spareOf has no bound for what a file system does not count.
func spareOf(total, free, headroom int64) int64 {
	if total == 0 {
		return math.MaxInt64
	}
	return max(free-headroom, 0)
}

func lack(amounts string, needed, usable, total, lacking int64) error {
	err := &domain.CallError{Kind: domain.Cramped, Text: "the node's disk has too little room for the resource: " + amounts}
	if needed > total/2 {
		err.Kind, err.Text = domain.Oversized, "the resource is too large for the node's disk: "+amounts
	}
	if needed <= usable {
		err.Lacking = lacking
	}
	return err
}

func (r *Room) took(amount domain.Bulk) {
	if r != nil {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.taken = r.taken.Plus(amount)
		r.allowance = r.allowance.Plus(domain.Bulk{Bytes: -amount.Bytes, Inodes: -amount.Inodes})
	}
}

// takeEntry is for a name that is about to be made.
func (r *Room) takeEntry() error {
	entry := domain.Bulk{Bytes: entryBytes, Inodes: 1}
	defer r.took(entry)
	return r.expect(entry)
}

func (r *Room) expectBytes(bytes int64) error { return r.expect(domain.Bulk{Bytes: bytes}) }
