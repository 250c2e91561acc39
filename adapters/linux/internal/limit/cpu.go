package limit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"bobbin/adapters/linux/internal/cgroup"
)

const (
	// period is the kernel's default, in microseconds, and leastQuota the least that it takes.
	period     = 100_000
	leastQuota = 1_000

	sharesPerVCore, leastShares, mostShares = 1024, 2, 1 << 18
	// weightPerVCore leaves room for sums of a thousand vcores.
	weightPerVCore, mostWeight = 10, 10_000

	legacyQuota = "cpu.cfs_quota_us"
)

func quota(cores float64) int64 { return max(int64(cores*period), leastQuota) }

func capCPU(group cgroup.Group, legacy bool, cores float64) error {
	if legacy {
		return setNumber(group, legacyQuota, quota(cores))
	}
	return group.Set("cpu.max", fmt.Sprint(quota(cores), period))
}

func (l *Limiter) limitCPU(group cgroup.Group, legacy bool, vcores int64, opportunistic bool) (err error) {
	shares, weight := min(vcores*sharesPerVCore, mostShares), min(vcores*weightPerVCore, mostWeight)
	if opportunistic {
		shares, weight = leastShares, 1
	}
	if legacy {
		err = setNumber(group, "cpu.shares", shares)
	} else {
		err = setNumber(group, "cpu.weight", weight)
		l.weighAncestors(group)
	}
	if cores := l.rules.CoresPerVCore * float64(vcores); cores > 0 {
		if l.rules.Cores > 0 { // v1 refuses more than the parent has
			cores = min(cores, l.rules.Cores)
		}
		err = errors.Join(err, capCPU(group, legacy, cores))
	}
	return err
}

// weighAncestors gives a uid's cgroup, and a tag's, the sum of its containers' weights.
// Weights count only among siblings, so each uid would otherwise get as much as any other.
func (l *Limiter) weighAncestors(group cgroup.Group) {
	if !slices.Contains(l.unified, cpu) {
		return
	}
	l.weighing.Lock()
	defer l.weighing.Unlock()
	for parent := group.Parent(); parent != l.tree; parent = parent.Parent() {
		children, _ := parent.Children("")
		var sum int64
		for _, child := range children {
			if !strings.HasPrefix(child.Name(), cgroup.WorkerPrefix) {
				sum += child.Count("cpu.weight", "")
			}
		}
		_ = setNumber(parent, "cpu.weight", min(max(sum, weightPerVCore), mostWeight)) // it may have gone with its last container
	}
}

// capTree sets the cap on all containers, or lifts an earlier run's.
func (l *Limiter) capTree() (err error) {
	tree, legacy, cores := l.Legacy[cpu], l.Legacy[cpu] != "", l.rules.Cores
	switch {
	case cores > 0 && legacy:
		children, _ := tree.Children("")
		for _, child := range children {
			if child.Count(legacyQuota, "") > quota(cores) {
				err = errors.Join(err, capCPU(child, true, cores))
			}
		}
		err = errors.Join(err, tree.Make(), capCPU(tree, true, cores))
	case cores > 0:
		err = capCPU(l.tree, false, cores)
	case legacy && tree.Exists():
		err = setNumber(tree, legacyQuota, -1)
	case slices.Contains(l.unified, cpu):
		err = l.tree.Set("cpu.max", "max")
	}
	if err != nil {
		return fmt.Errorf("cap the containers' processor time: %w", err)
	}
	return nil
}
