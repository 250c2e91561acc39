package settings

import (
	"time"

	"bobbin/domain"
)

const diskChecker = nm + "disk-health-checker."

func (r *reader) diskRules() (rules domain.DiskRules) {
	rules.Guard, rules.ContainerBytes = true, r.between("bobbin.container.max-disk-mb", 0, 1<<40)<<20
	if !r.Bool(diskChecker + "enable") {
		return rules
	}
	rules.CheckEvery = r.duration(diskChecker+"interval-ms", time.Millisecond)
	rules.MinHealthy = r.number(diskChecker+"min-healthy-disks", 0, 1)
	if r.Bool(diskChecker + "disk-utilization-threshold.enabled") {
		rules.MaxPercent = r.percentage(diskChecker + "max-disk-utilization-per-disk-percentage")
		if key := diskChecker + "disk-utilization-watermark-low-per-disk-percentage"; r.String(key) != "" {
			rules.GoodPercent = r.percentage(key)
		}
	}
	if r.Bool(diskChecker + "disk-free-space-threshold.enabled") {
		rules.MinFreeBytes = r.between(diskChecker+"min-free-space-per-disk-mb", 0, 1<<40) << 20
		rules.GoodFreeBytes = r.between(diskChecker+"min-free-space-per-disk-watermark-high-mb", 0, 1<<40) << 20
	}
	return rules
}

// percentage takes more than 100 for 100, as Hadoop does.
func (r *reader) percentage(key string) float64 {
	if percent := r.Float(key); percent > 0 {
		return min(percent, 100)
	}
	r.Reject(key, "must be a number above 0, such as 90.0")
	return 0
}
