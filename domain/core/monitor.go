package core

import (
	"fmt"
	"time"

	"bobbin/domain"
)

// monitor measures the running containers, for as long as there are any. Its fields are a snapshot's too.
type monitor struct {
	Timer   uint64
	Last    time.Time // when the last measurement came
	Usage   domain.Usage
	Weighed time.Time `json:",omitzero"` // when one last asked for logs
}

// processorTime is a container's at its last measurement.
type processorTime struct {
	Known bool
	Spent time.Duration
}

func (c *Core) startMonitor() {
	if m := &c.monitor; c.config.Monitor.Every > 0 && m.Timer == 0 && !c.node.awaits(domain.OpMeasure) {
		m.Timer = c.setTimer(domain.Subject{}, c.config.Monitor.Every)
	}
}

func (c *Core) measure() {
	measure := domain.Measure{Containers: make([]domain.Placement, 0, c.node.live.Len()), Virtual: c.config.Monitor.VirtualRatio > 0}
	for _, ct := range c.node.live.Items() {
		if ct.state == domain.ContainerRunning {
			measure.Containers = append(measure.Containers, ct.placement())
		}
	}
	if len(measure.Containers) == 0 {
		c.monitor = monitor{}
		return
	}
	if rules := &c.config.Monitor; rules.LogsEvery > 0 && c.now.Sub(c.monitor.Weighed).Abs() >= rules.LogsEvery {
		c.monitor.Weighed, measure.LogBytes = c.now, rules.LogDirBytes+1
	}
	c.monitor.Timer = 0
	c.call(&c.node, measure)
}

func (c *Core) measured(done domain.Done) {
	c.startMonitor()
	if done.Err != nil {
		return
	}
	var memory, virtual int64
	var spent time.Duration
	measurements := domain.Measure{}.ResultOf(done)
	for i := range measurements {
		m := &measurements[i]
		if ct := c.containers[m.Container.Subject()]; ct != nil && ct.state == domain.ContainerRunning {
			memory, virtual = memory+m.Memory.Bytes, virtual+m.Virtual.Bytes
			if ct.CPU.Known {
				spent += max(m.CPU-ct.CPU.Spent, 0)
			}
			ct.CPU = processorTime{Known: true, Spent: m.CPU}
			ct.enforceLimits(c, m)
		}
	}
	elapsed := max(c.now.Sub(c.monitor.Last), c.config.Monitor.Every) // even if the clock was set back
	c.monitor.Last = c.now
	c.monitor.Usage = domain.Usage{MemoryMB: memory >> 20, VirtualMemoryMB: virtual >> 20, Cores: spent.Seconds() / elapsed.Seconds()}
}

func (ct *container) enforceLimits(c *Core, m *domain.Measurement) {
	limit, rules := ct.spec.Capacity.MemoryMB<<20, &c.config.Monitor
	switch virtual := int64(float64(limit) * rules.VirtualRatio); {
	case m.Overrun != domain.Overrun{}: // under cgroup v1 the kernel kills one process, and leaves the rest
		ct.kill(c, domain.ExitOverMemory, explainOverrun(m.Overrun, "physical"))
	case rules.Memory && (!m.Confined || ct.failures > 0) && m.Memory.Exceeds(limit): // cgroup v1 refuses a limit below what is in use
		ct.kill(c, domain.ExitOverMemory, explainOverrun(domain.Overrun{Limit: limit, Peak: m.Memory.Bytes}, "physical"))
	case m.Virtual.Exceeds(virtual):
		ct.kill(c, domain.ExitOverVirtualMemory, explainOverrun(domain.Overrun{Limit: virtual, Peak: m.Virtual.Bytes}, "virtual"))
	case rules.LogsEvery == 0:
	case m.Logs.Largest > rules.LogDirBytes:
		ct.kill(c, domain.ExitExcessLogs, fmt.Sprintf("Container killed for logging beyond the limit of %d bytes in one log directory.", rules.LogDirBytes))
	case m.Logs.Total > rules.LogBytes:
		ct.kill(c, domain.ExitExcessLogs, fmt.Sprintf("Container killed for logging beyond the limit of %d bytes in all.", rules.LogBytes))
	}
}

// explainOverrun uses the words that Spark looks for, as in "2.0 GB of 2 GB physical memory used".
func explainOverrun(o domain.Overrun, kind string) string {
	const megabyte = 1 << 20
	return fmt.Sprintf("Container killed for running beyond its memory limit. At its peak: %.1f MB of %d MB %s memory used.",
		float64(o.Peak)/megabyte, o.Limit/megabyte, kind)
}
