package script

import (
	"time"

	"bobbin/domain"
)

const maxGPUs = 64

// GPUs are a node's. Without any it leases none, and only counts them.
type GPUs struct {
	Count int
	Wait  time.Duration
}

// SquatGPU has another node on the same host claim a GPU, if it can.
type SquatGPU struct {
	Node  int
	Minor domain.GPUMinor
}

func (l *line) gpuCount(otherwise int) int { return l.number("gpus", otherwise, 0, maxGPUs) }

func (l *line) gpus(g GPUs) GPUs {
	return GPUs{Count: l.gpuCount(g.Count), Wait: read(l, "gpu-wait", g.Wait, l.time)}
}

func readSquatGPU(l *line) Action {
	return SquatGPU{Minor: domain.GPUMinor(l.between(1, maxGPUs)("the GPU", l.word("a GPU's number"))), Node: l.on()}
}
