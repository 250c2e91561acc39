package main

import (
	"fmt"
	"slices"
	"time"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

const nodeProcess, workerProcess = "bobbin-node", "bobbin-worker"

// footprint is the proportional set size, in KiB, of every process that Bobbin adds to the containers' commands.
type footprint struct{ warden, node, workers, shells int }

func (f footprint) total() int { return f.warden + f.node + f.workers + f.shells }

// weigh fails unless it finds the node, and one parent shell for each container.
func weigh(l *lab.Lab, containers int) (f footprint, err error) {
	warden := probe.Process(l.PID(lab.Bobbin))
	nodes := warden.Children(nodeProcess)
	inContainer := func(p probe.Process) bool { return p.WorksIn(l.Setting("yarn.nodemanager.local-dirs")) }
	// A command is the child of a process in its container. The parent shell is not.
	shells := probe.Processes(func(p probe.Process) bool {
		return inContainer(p) && !p.SharesExecutable(warden) && !inContainer(p.Parent())
	})
	workers := warden.Children(workerProcess)
	if len(nodes) != 1 || len(shells) != containers {
		return f, fmt.Errorf("found %d node processes and %d parent shells, want 1 and %d", len(nodes), len(shells), containers)
	}
	for sum, processes := range map[*int][]probe.Process{&f.warden: {warden}, &f.node: nodes, &f.workers: workers, &f.shells: shells} {
		for _, p := range processes {
			size, err := p.ProportionalKiB()
			if err != nil {
				return f, err
			}
			*sum += size
		}
	}
	return f, nil
}

// ownProcesses returns Hadoop's node, or Bobbin's warden and node.
func ownProcesses(l *lab.Lab, node lab.Daemon) []probe.Process {
	first := probe.Process(l.PID(node))
	if first == 0 {
		return nil
	}
	return append(first.Children(nodeProcess), first)
}

func processorTime(l *lab.Lab, node lab.Daemon) (sum time.Duration) {
	for _, p := range ownProcesses(l, node) {
		sum += p.ProcessorTime()
	}
	return sum
}

func resetPeaks(l *lab.Lab) error {
	warden := probe.Process(l.PID(lab.Bobbin))
	for _, p := range slices.Concat([]probe.Process{warden}, warden.Children(nodeProcess), warden.Children(workerProcess)) {
		if err := p.ResetPeak(); err != nil && p.Alive() {
			return err
		}
	}
	return nil
}

// peakMiB adds up the most that the warden, the node and the largest worker have had resident.
// It must follow a download closely, since an idle worker ends.
func peakMiB(l *lab.Lab) (float64, error) {
	warden := probe.Process(l.PID(lab.Bobbin))
	sum := warden.PeakKiB()
	for _, name := range []string{nodeProcess, workerProcess} {
		largest := 0
		for _, p := range warden.Children(name) {
			largest = max(largest, p.PeakKiB())
		}
		if largest == 0 {
			return 0, fmt.Errorf("the process %s is missing", name)
		}
		sum += largest
	}
	return float64(sum) / kibPerMiB, nil
}
