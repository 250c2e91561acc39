package linux

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain"
)

func TestHardwareIsBoundedByEachCgroupAbove(t *testing.T) {
	machine := Hardware{MemoryMB: 65536, Processors: 16, Cores: 8}
	for name, c := range map[string]struct {
		files map[string]string
		want  Hardware
	}{
		"v2 without limits": {map[string]string{"a/b/memory.max": "max", "a/b/cpu.max": "max 100000"}, machine},
		"v2": {
			map[string]string{"a/memory.max": "1073741824", "a/b/memory.max": "2147483648", "a/b/cpu.max": "1050000 100000"},
			Hardware{MemoryMB: 1024, Processors: 10.5, Cores: 8},
		},
		"v1 without limits": {map[string]string{"a/memory.limit_in_bytes": "9223372036854771712", "a/cpu.cfs_quota_us": "-1", "a/cpu.cfs_period_us": "100000"}, machine},
		"v1": {
			map[string]string{"a/b/memory.limit_in_bytes": "536870912", "a/cpu.cfs_quota_us": "50000", "a/cpu.cfs_period_us": "100000"},
			Hardware{MemoryMB: 512, Processors: 0.5, Cores: 0.5},
		},
	} {
		dir, got := t.TempDir(), machine
		must(t, os.MkdirAll(dir+"/a/b", 0o755))
		for file, content := range c.files {
			must(t, os.WriteFile(filepath.Join(dir, file), []byte(content+"\n"), 0o644))
		}
		got.boundBy(cgroup.Group(dir + "/a/b"))
		equal(t, name, got, c.want)
	}
}

func TestTheKernelsOwnLimitOnMemoryIsDetected(t *testing.T) {
	linuxtest.NeedRoot(t)
	t.Parallel()
	r := pooledRig(t, func(r *rig) { r.config.Limits.Memory = true })
	launch, self := r.request(r.alice), filepath.Join(r.shared, "detect")
	program, err := os.ReadFile("/proc/self/exe")
	must(t, errors.Join(err, os.WriteFile(self, program, 0o755)))
	launch.Capacity = domain.Capacity{MemoryMB: 300, VCores: 1}
	equal(t, "the megabytes that a process in a container finds", r.output(launch, bash(detecting+"=1 "+self)), "300")
}

const detecting = "BOBBIN_TEST_DETECT"

func init() {
	if os.Getenv(detecting) != "" {
		fmt.Println(DetectHardware("").MemoryMB)
		os.Exit(0)
	}
}
