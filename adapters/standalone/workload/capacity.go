package workload

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"bobbin/domain"
)

var memorySize = regexp.MustCompile(`^([0-9]{1,9}(?:\.[0-9]{1,2})?)\s*(?:([mgt])(?:i?b|i)?)?$`)

// ParseCapacity reads memory, in megabytes unless it has a unit, vcores and GPUs. Each may be empty.
func ParseCapacity(memory, vcores, gpus string) (capacity domain.Capacity, err error) {
	if memory != "" {
		if match := memorySize.FindStringSubmatch(strings.ToLower(strings.TrimSpace(memory))); match != nil {
			number, _ := strconv.ParseFloat(match[1], 64)
			capacity.MemoryMB = int64(number * float64(int64(1)<<(10*strings.Index("mgt", match[2]))))
		}
		if capacity.MemoryMB < 1 || capacity.MemoryMB >= 1<<31 {
			return capacity, fmt.Errorf("memory must be a size such as 512M or 2G, not %q", memory)
		}
	}
	if vcores != "" {
		number, err := strconv.ParseUint(strings.TrimSpace(vcores), 10, 16)
		capacity.VCores = int32(number)
		if err != nil || number < 1 {
			return capacity, fmt.Errorf("vcores must be a whole number from 1 to 65535, not %q", vcores)
		}
	}
	if gpus != "" {
		number, err := strconv.ParseUint(strings.TrimSpace(gpus), 10, 8)
		if err != nil {
			return capacity, fmt.Errorf("gpus must be a whole number from 0 to 255, not %q", gpus)
		}
		capacity = capacity.WithGPUs(int(number))
	}
	return capacity, nil
}
