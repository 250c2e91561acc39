package linux

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/cgroup"
)

// Hardware is what a node's containers could use: the machine, or less if the cgroup that they run beneath allows less.
type Hardware struct {
	MemoryMB int64
	// Processors counts each hardware thread, and Cores does not. A quota can make either a fraction.
	Processors, Cores float64
}

// DetectHardware looks at the machine, at the processors that the caller may run on, and at a cgroup: by default the caller's.
func DetectHardware(cgroupRoot string) Hardware {
	h := Hardware{MemoryMB: NewMeter().Size().MemoryMB, Processors: float64(runtime.NumCPU()), Cores: float64(countCores())}
	unified, _ := cgroup.Find(cgroupRoot) // the warden complains of one that is missing
	memory, _ := cgroup.FindLegacy("memory")
	cpu, _ := cgroup.FindLegacy("cpu")
	for _, group := range []cgroup.Group{unified, memory, cpu} {
		h.boundBy(group)
	}
	return h
}

// boundBy applies the limits of a cgroup and of all above it.
func (h *Hardware) boundBy(group cgroup.Group) {
	for ; group != "" && group != group.Parent(); group = group.Parent() {
		for _, file := range []string{"memory.max", "memory.limit_in_bytes"} {
			if bytes := numbers(group, file); len(bytes) == 1 {
				h.MemoryMB = min(h.MemoryMB, bytes[0]>>20)
			}
		}
		for _, quota := range [][]int64{numbers(group, "cpu.max"), numbers(group, "cpu.cfs_quota_us", "cpu.cfs_period_us")} {
			if len(quota) == 2 {
				cores := float64(quota[0]) / float64(quota[1])
				h.Processors, h.Cores = min(h.Processors, cores), min(h.Cores, cores)
			}
		}
	}
}

// numbers returns the positive ones in a cgroup's files. No limit is written as "max" or -1.
func numbers(group cgroup.Group, files ...string) (found []int64) {
	for _, file := range files {
		for _, word := range group.Words(file) {
			if n, err := strconv.ParseInt(word, 10, 64); err == nil && n > 0 {
				found = append(found, n)
			}
		}
	}
	return found
}

// countCores takes threads that share a core for one.
func countCores() int {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return runtime.NumCPU()
	}
	cores := map[string]bool{}
	for cpu, left := 0, allowed.Count(); left > 0; cpu++ {
		if !allowed.IsSet(cpu) {
			continue
		}
		left--
		name := "cpu" + strconv.Itoa(cpu)
		if siblings, err := os.ReadFile(filepath.Join("/sys/devices/system/cpu", name, "topology/thread_siblings_list")); err == nil {
			name = strings.TrimSpace(string(siblings))
		}
		cores[name] = true
	}
	return len(cores)
}
