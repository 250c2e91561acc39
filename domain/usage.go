package domain

import "time"

// Measurement is what one container's processes use.
type Measurement struct {
	Container ContainerID
	// Memory is what is resident, without the page cache.
	Memory Footprint
	// Virtual is measured only if the request asks for it.
	Virtual Footprint `json:",omitzero"`
	// Logs are weighed only if the request asks for it.
	Logs LogSize `json:",omitzero"`
	// CPU is all the processor time that it has had.
	CPU time.Duration
	// Confined means that the kernel holds it to its memory limit.
	Confined bool `json:",omitempty"`
	// Overrun, unless zero, says that the kernel has killed a process of it at that limit.
	Overrun Overrun `json:",omitzero"`
}

// LogSize is the bytes of a container's logs: in the log directory that has most, and in all.
type LogSize struct{ Largest, Total int64 }

// Footprint is an amount of memory.
type Footprint struct {
	Bytes int64
	// Settled leaves out the processes that are new since the last measurement.
	// Between a fork and its exec, a child seems to double what its parent has.
	Settled int64
}

// Overrun is a container's meeting with its own memory limit, in bytes. The host's running out is none.
type Overrun struct{ Limit, Peak int64 }

// Consumption is the kernel's account of a container's whole run. What it does not keep is zero.
type Consumption struct {
	// PeakBytes includes the page cache.
	PeakBytes int64
	CPU       time.Duration
}

// Usage is what all of a node's containers use.
type Usage struct {
	MemoryMB, VirtualMemoryMB int64
	Cores                     float64
}

// Exceeds is Hadoop's rule, which gives new processes one interval unless the whole is twice the limit.
func (f Footprint) Exceeds(limit int64) bool {
	return limit > 0 && (f.Settled > limit || f.Bytes > 2*limit)
}
