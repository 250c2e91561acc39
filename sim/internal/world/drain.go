package world

import (
	"errors"
	"fmt"
	"time"

	"bobbin/sim/internal/check"
	"bobbin/sim/internal/host"
)

// drainBound is how long a healed cluster may take over each stage of draining, beyond what its own
// programs, settings and clocks account for. Retries pause for up to a minute, and a call for as long.
const drainBound = 5 * time.Minute

// drain is the quiet phase that ends every run.
func (w *World) drain() {
	w.pass(max(w.workloadsEnd-w.agenda.Now(), 0))
	w.usage.stop(w)
	w.traceScript("# All faults end.")
	w.heal()
	bound := drainBound + 2*w.patience
	if !w.await(bound, (*check.Node).Disobeyed) {
		return
	}
	w.traceScript("# All applications finish.")
	for _, app := range w.handApps {
		w.manager.Finish(app)
	}
	if w.awaitJobs(bound + nodeExpiry) {
		w.await(bound+w.scenario.Cluster.TokenLife+2*w.jumped, (*check.Node).Leftover)
		w.drainRegistry()
		w.askForAllGPUs()
	}
}

const nodeExpiry = 11 * time.Minute

func (w *World) traceScript(text string) {
	if w.tracer != nil {
		w.tracer.Script(w.agenda.Now(), text)
	}
}

// awaitJobs allows jobs any time, as long as they get somewhere.
func (w *World) awaitJobs(bound time.Duration) bool {
	healed := w.agenda.Now()
	for w.manager.Jobs > 0 && !w.failed() {
		stalled := w.agenda.Now() - max(w.manager.Tally.Progress, healed)
		if stalled > bound/2 {
			w.enlargeOverfilledDisks()
		}
		if stalled > bound {
			w.fail(string(check.Drain), fmt.Sprintf("%d jobs have made no progress for %s", w.manager.Jobs, bound))
		}
		w.pass(time.Second)
	}
	return !w.failed()
}

// enlargeOverfilledDisks is the operator's part when jobs by themselves make a node unhealthy. The
// ResourceManager then kills them, which makes it healthy, and so on for ever, as with Hadoop's node.
// The same goes for a job whose own downloads leave no room for its next.
func (w *World) enlargeOverfilledDisks() {
	for _, n := range w.nodes {
		for _, disk := range n.host.Disks {
			if (n.manager.Health.Unhealthy || n.checker.IsCrowded()) && isSmall(disk.Capacity) {
				w.traceScript("# The jobs overfill " + disk.Name + " of " + n.name + ", so it is enlarged.")
				disk.Capacity = ample
			}
		}
	}
}

// ample is a disk that ordinary work does not fill.
var ample = host.Size{Bytes: 1 << 30, Inodes: 1 << 20}

func isSmall(disk host.Size) bool { return disk.Bytes < ample.Bytes || disk.Inodes < ample.Inodes }

// await lets time pass until there is no complaint, and reports whether that was within the bound.
func (w *World) await(bound time.Duration, look func(*check.Node) error) bool {
	for began := w.agenda.Now(); ; {
		w.pass(max(2*time.Second, ((w.agenda.Now() - began) / 32).Truncate(time.Second))) // looking is not free
		switch where, complaint := w.firstComplaint(look); {
		case w.failed():
			return false
		case complaint == nil:
			return true
		case w.agenda.Now()-began > bound:
			w.fail(string(check.Drain), fmt.Sprintf("on %s, %v after %s without a fault", where, complaint, bound))
		}
	}
}

func (w *World) firstComplaint(look func(*check.Node) error) (node string, complaint error) {
	for _, n := range w.nodes {
		if n.process == nil {
			return n.name, errors.New("the node is down")
		}
		if complaint := look(n.checker); complaint != nil {
			return n.name, complaint
		}
	}
	return "", nil
}
