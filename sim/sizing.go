package sim

import (
	"time"

	"bobbin/sim/internal/script"
	"bobbin/sim/internal/world"
)

// Sizing says how well the pool served a run's work. The use of uids is
// measured until the scenario and its workloads end; containers and jobs are followed to their own ends.
type Sizing struct {
	Nodes, Pool int
	// MeanInUse and PeakInUse count the uids of one node that are not free.
	MeanInUse float64
	PeakInUse int
	// Exhausted is the share of the time for which a node had no free uid.
	Exhausted float64

	// Containers counts all that nodes accepted. Of them, Waited got a uid only after more than a second, and Aborted gave up.
	Containers, Waited, Aborted int64
	// Waits are those of the containers that Waited.
	Waits Spread

	JobsSucceeded, JobsFailed int
	// JobTimes are those of the jobs that succeeded.
	JobTimes Spread
}

// Spread describes a set of times. It is zero for none.
type Spread struct{ Median, P99, Max time.Duration }

func spreadOf(sorted []time.Duration) Spread {
	n := len(sorted)
	if n == 0 {
		return Spread{}
	}
	return Spread{Median: sorted[(n-1)/2], P99: sorted[(n*99+99)/100-1], Max: sorted[n-1]}
}

func sizingOf(scenario *script.Scenario, usage *world.Usage) Sizing {
	s := Sizing{
		Nodes: scenario.Cluster.Nodes, Pool: scenario.Node.Pool,
		Containers: usage.Containers, Waited: int64(len(usage.Waits)), Aborted: usage.Aborted, Waits: spreadOf(usage.Waits),
		JobsSucceeded: usage.JobsSucceeded, JobsFailed: usage.JobsFailed, JobTimes: spreadOf(usage.JobTimes),
	}
	var total float64
	for inUse, seconds := range usage.InUse {
		total += seconds
		s.MeanInUse += float64(inUse) * seconds
		if seconds > 0 {
			s.PeakInUse = inUse
		}
		if s.Pool > 0 && inUse >= s.Pool {
			s.Exhausted += seconds
		}
	}
	if total > 0 {
		s.MeanInUse, s.Exhausted = s.MeanInUse/total, s.Exhausted/total
	}
	return s
}
