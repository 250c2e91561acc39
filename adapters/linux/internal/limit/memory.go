package limit

import (
	"cmp"
	"errors"
	"io/fs"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/domain"
)

// limitMemory allows no swap, or a container that grows without end would fill that first.
func limitMemory(group cgroup.Group, legacy bool, bytes int64) error {
	if legacy {
		return errors.Join(setNumber(group, "memory.limit_in_bytes", bytes), group.Set("memory.swappiness", "0"))
	}
	err := group.Set("memory.swap.max", "0")
	if errors.Is(err, fs.ErrNotExist) { // a kernel that does not account for swap
		err = nil
	}
	return errors.Join(err, setNumber(group, "memory.max", bytes), group.Set("memory.oom.group", "1"))
}

// Resident returns a container's memory without the page cache, if the kernel holds it to a limit.
func (l *Limiter) Resident(at Place) (bytes int64, confined bool) {
	switch group, legacy := l.groupFor(at, memory); {
	case group == "":
		return 0, false
	case legacy:
		return group.Count("memory.stat", "rss", "shmem"), group.Exists()
	default:
		return group.Count("memory.stat", "anon", "shmem"), group.Count("memory.max", "") > 0
	}
}

// Peak returns the most memory that a container has had, with the page cache, or zero if the kernel has not kept that.
func (l *Limiter) Peak(at Place) int64 {
	switch group, legacy := l.groupFor(at, memory); {
	case group == "":
		return 0
	case legacy:
		return group.Count("memory.max_usage_in_bytes", "")
	default:
		return group.Count("memory.peak", "")
	}
}

// Overrun is zero unless the kernel has killed in a container, and that container had reached its own limit.
func (l *Limiter) Overrun(at Place) domain.Overrun {
	switch group, legacy := l.groupFor(at, memory); {
	case group == "":
	case legacy && group.Count("memory.oom_control", "oom_kill") > 0:
		limit, peak := group.Count("memory.limit_in_bytes", ""), group.Count("memory.max_usage_in_bytes", "")
		if peak >= limit || group.Count("memory.failcnt", "") > 0 {
			return domain.Overrun{Limit: limit, Peak: peak}
		}
	case !legacy && group.Count("memory.events", "oom_kill") > 0 && group.Count("memory.events", "oom") > 0:
		limit := group.Count("memory.max", "")
		return domain.Overrun{Limit: limit, Peak: cmp.Or(group.Count("memory.peak", ""), limit)} // no peak before Linux 5.19
	}
	return domain.Overrun{}
}
