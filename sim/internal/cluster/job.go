package cluster

import (
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/sim/internal/fault"
	"bobbin/sim/internal/host"
)

// JobSpec describes a job whose ApplicationMaster behaves like MapReduce's.
type JobSpec struct {
	Tasks     int
	Program   host.Program
	Resources []domain.ResourceRequest
	// Failures is how many failed tasks the job survives, and Attempts how many masters it may use up.
	Failures, Attempts int
}

// JobState is how a job stands.
type JobState string

// The states.
const (
	JobRunning   JobState = "running"
	JobSucceeded JobState = "succeeded"
	JobFailed    JobState = "failed"
)

// Job is an application with an ApplicationMaster, which itself runs in a container.
type Job struct {
	App   *App
	State JobState

	spec      JobSpec // counts down
	master    *Container
	awake     bool // the master's command runs
	running   []*Container
	asking    bool
	submitted time.Duration
}

// Tally sums up all jobs.
type Tally struct {
	Succeeded, Failed int
	// Progress is when a task last succeeded, or a job began or ended.
	Progress time.Duration
	// Durations are those of the jobs that succeeded.
	Durations []time.Duration
}

// Submit starts a job.
func (m *Manager) Submit(user string, spec JobSpec) *Job {
	job := &Job{App: m.NewApp(user), State: JobRunning, spec: spec, submitted: m.agenda.Now()}
	job.App.Job = job
	m.Jobs++
	m.Tally.Progress = m.agenda.Now()
	m.ask(job)
	return job
}

func (j *Job) wantsContainer() bool {
	return j.State == JobRunning && (j.master == nil || j.awake && len(j.running) < j.spec.Tasks)
}

func (m *Manager) ask(j *Job) {
	if !j.asking && j.wantsContainer() {
		j.asking = true
		m.asking = append(m.asking, j)
	}
}

// schedule gives one container for each heartbeat, as the CapacityScheduler does by default, to each job in turn.
// It knows nothing of pools, so work can go to a node that has no uid for it.
func (m *Manager) schedule(n *Node) {
	if len(m.asking) == 0 || n.slotsInUse() >= m.settings.Slots {
		return
	}
	// Or masters could take every slot: of the cluster, or of the one node that has a uid for their submitter.
	masterFits := m.masters < max(m.settings.Slots*len(m.Nodes)/2, 1) && n.masters() < max(m.settings.Slots-1, 1)
	at := slices.IndexFunc(m.asking, func(j *Job) bool { return j.master != nil || masterFits || !j.wantsContainer() })
	if at < 0 {
		return
	}
	j := m.asking[at]
	if at == 0 {
		m.asking = m.asking[1:]
	} else {
		m.asking = slices.Delete(m.asking, at, at+1)
	}
	j.asking = false
	if !j.wantsContainer() {
		return
	}
	c := m.Allocate(j.App, n.index, j.spec.Program, j.spec.Resources)
	if j.master == nil {
		j.master, c.Spec.Master, c.Program = c, true, host.Program{Runs: fault.Forever}
		m.masters++
	} else {
		j.running = append(j.running, c)
	}
	m.Call(c, Errand{Op: fault.Start})
	m.ask(j)
}

// slotsInUse leaves out what a scenario started by hand, so that jobs cannot starve behind it.
func (n *Node) slotsInUse() int {
	count := 0
	for _, c := range n.allocated {
		if c.app.Job != nil {
			count++
		}
	}
	return count
}

func (n *Node) masters() int {
	count := 0
	for _, c := range n.allocated {
		if c.app.Job != nil && c.Spec.Master {
			count++
		}
	}
	return count
}

// Spawned tells the cluster that a container's command runs. A master then asks for its tasks.
func (m *Manager) Spawned(id domain.ContainerID) {
	if c := m.Container(id); c != nil && c.Spec.Master {
		c.app.Job.awake = true
		m.ask(c.app.Job)
	}
}

// Died tells the cluster that a container's command has ended. The ResourceManager does not know yet.
func (m *Manager) Died(id domain.ContainerID) {
	if c := m.Container(id); c != nil && c.Spec.Master {
		c.app.Job.awake = false
	}
}

func (j *Job) containerEnded(m *Manager, c *Container, status domain.ExitStatus) {
	if c == j.master {
		j.masterEnded(m, status)
	} else if at := slices.Index(j.running, c); at >= 0 {
		j.running = slices.Delete(j.running, at, at+1)
		j.taskEnded(m, status)
	}
	m.ask(j)
}

func (j *Job) masterEnded(m *Manager, status domain.ExitStatus) {
	j.master, j.awake = nil, false
	m.masters--
	j.releaseTasks(m)
	if status != domain.ExitAborted && status != domain.ExitKilledByManager && status != domain.ExitDisksFailed {
		if j.spec.Attempts--; j.spec.Attempts <= 0 {
			j.end(m, JobFailed)
		}
	}
}

func (j *Job) taskEnded(m *Manager, status domain.ExitStatus) {
	switch status {
	case 0:
		m.Tally.Progress = m.agenda.Now()
		if j.spec.Tasks--; j.spec.Tasks == 0 {
			j.end(m, JobSucceeded)
		}
	case domain.ExitAborted, domain.ExitNotScheduled:
	default:
		if j.spec.Failures--; j.spec.Failures < 0 {
			j.end(m, JobFailed)
		}
	}
}

func (j *Job) releaseTasks(m *Manager) {
	running := j.running
	j.running = nil
	for _, c := range running {
		m.Release(c, domain.Outcome{Status: domain.ExitAborted})
	}
}

func (j *Job) end(m *Manager, state JobState) {
	if j.State != JobRunning {
		return
	}
	j.State = state
	m.Jobs--
	m.Tally.Progress = m.agenda.Now()
	if state == JobSucceeded {
		m.Tally.Succeeded++
		m.Tally.Durations = append(m.Tally.Durations, m.agenda.Now()-j.submitted)
	} else {
		m.Tally.Failed++
	}
	j.releaseTasks(m)
	if j.master != nil {
		m.network.Exit(j.master)
	}
	m.Finish(j.App)
}
