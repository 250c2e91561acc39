package settings

import (
	"time"

	"bobbin/adapters/linux"
	"bobbin/domain"
)

const (
	strictCPU     = nm + "linux-container-executor.cgroups.strict-resource-usage"
	cpuPercentage = nm + "resource.percentage-physical-cpu-limit"
	virtualCheck  = nm + "vmem-check-enabled"
	virtualRatio  = nm + "vmem-pmem-ratio"
)

// resourceLimits uses cgroups whatever Hadoop's switches for them say, since Bobbin needs no set-up for that.
func (r *reader) resourceLimits() {
	memory := r.Bool(nm+"pmem-check-enabled") || r.Bool(nm+"resource.memory.enabled") && r.Bool(nm+"resource.memory.enforced")
	limits := linux.Limits{Memory: memory, Shares: true, Processes: r.between("bobbin.container.max-processes", 0, 1<<22)}
	percentage := r.between(cpuPercentage, 1, 100)
	// Of what the node's own cgroup allows, since v1 refuses a cap above that.
	cores := func() float64 { return r.hardware().Processors * float64(percentage) / 100 }
	if percentage < 100 {
		limits.Cores = cores()
	}
	if r.Bool(strictCPU) {
		limits.CoresPerVCore = cores() / float64(r.capacity().VCores)
	}
	if !r.root && (limits.Cores > 0 || limits.CoresPerVCore > 0) {
		r.advise("processor time is not capped, since that needs root", "Start Bobbin as root.")
	}
	r.node.Host.Limits = limits
	if r.Bool(nm + "container-monitor.enabled") {
		r.node.Core.Monitor = domain.MonitorRules{Every: r.monitorInterval(), Memory: memory, VirtualRatio: r.virtualRatio()}
	}
}

func (r *reader) monitorInterval() time.Duration {
	key := nm + "container-monitor.interval-ms"
	if r.String(key) == "" {
		key = nm + "resource-monitor.interval-ms"
	}
	return max(r.Duration(key, time.Millisecond), 0)
}

// virtualRatio is zero unless the check is asked for. Hadoop's default kills sound Java programs for what they only reserve.
func (r *reader) virtualRatio() float64 {
	if !r.Bool(virtualCheck) {
		return 0
	}
	ratio := r.Float(virtualRatio)
	if ratio < 1 || ratio > 1e6 {
		r.Reject(virtualRatio, "must be a number from 1 to 1000000")
	}
	return ratio
}
