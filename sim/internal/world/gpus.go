package world

import (
	"time"

	"bobbin/domain"
	"bobbin/sim/internal/cluster"
	"bobbin/sim/internal/fault"
	"bobbin/sim/internal/host"
	"bobbin/sim/internal/script"
)

// gpuRules numbers the minors from 1, so that none equals its index.
func gpuRules(settings script.GPUs) *domain.GPURules {
	if settings.Count == 0 {
		return nil
	}
	rules := &domain.GPURules{Wait: settings.Wait}
	for i := range settings.Count {
		rules.Devices = append(rules.Devices, domain.GPU{Index: i, Minor: domain.GPUMinor(i + 1)})
	}
	return rules
}

// askForAllGPUs shows that the nodes, which are idle, have lost none.
func (w *World) askForAllGPUs() {
	for i, n := range w.nodes {
		count := n.checker.OfferedGPUs()
		if count == 0 || w.failed() {
			continue
		}
		w.traceScript("# A last container asks " + n.name + " for all its GPUs.")
		c := w.manager.Allocate(w.manager.NewApp("last"), i, host.Program{Runs: time.Millisecond}, nil)
		c.Spec.Capacity = c.Spec.Capacity.WithGPUs(count)
		n.checker.AskingForAllGPUs(c.Spec.ID)
		w.manager.Call(c, cluster.Errand{Op: fault.Start})
		for end := w.agenda.Now() + drainBound + w.patience; !c.Ended && c.Refusal == nil && !w.failed() && w.agenda.Now() < end; {
			w.pass(time.Second)
		}
	}
}
