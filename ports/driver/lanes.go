package driver

import (
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/ports"
)

// lanePatience is how long jobs wait for a lane of the host's in which nothing ends.
const lanePatience = 10 * time.Second

// lane bounds how many jobs of one kind run at once.
type lane struct {
	seats  int
	seated []*job
	queue  []*job

	// onHost means that its jobs are short unless a disk hangs, and that they cannot be interrupted then.
	onHost  bool
	watched bool
	moved   bool // a job has ended since the last look
}

func newLanes(workers map[ports.Lane]int) (lanes [ports.Lanes]*lane) {
	for name, seats := range workers {
		lanes[name] = &lane{seats: max(seats, 1), onHost: name == ports.LaneLaunch || name == ports.LaneDelete}
	}
	return lanes
}

// laneFor returns nil for a job whose lane has no bound.
// Each registry has a lane of its own, so that a silent one holds up only those who wait for it. The site's settings list them all.
func (d *Driver) laneFor(j *job) *lane {
	common := d.lanes[j.Lane]
	if j.Lane != ports.LanePull || common == nil {
		return common
	}
	registry := j.Call.(domain.Fetch).Pull.Image.Manifest.Authority
	if d.registries[registry] == nil {
		d.registries[registry] = &lane{seats: common.seats}
	}
	return d.registries[registry]
}

// schedule runs a job as soon as its lane has a seat for it.
func (d *Driver) schedule(j *job) {
	if j.lane = d.laneFor(j); j.lane == nil {
		d.scheduler.Schedule(j.Job)
		return
	}
	j.lane.queue = append(j.lane.queue, j)
	d.serve(j.lane)
}

func (d *Driver) serve(l *lane) {
	for len(l.queue) > 0 && len(l.seated) < l.seats {
		j := l.queue[0]
		l.queue, l.seated = slices.Delete(l.queue, 0, 1), append(l.seated, j)
		d.scheduler.Schedule(j.Job)
	}
	if len(l.queue) > 0 && l.onHost && !l.watched {
		l.watched, l.moved = true, false
		d.scheduler.After(lanePatience, func() { d.look(l) })
	}
}

// look gives away the seats of jobs that hang, so that they hold up nothing but themselves.
func (d *Driver) look(l *lane) {
	if l.watched = false; !l.moved {
		l.seated = nil
	}
	d.serve(l)
}

// leave frees the seat of a job that has ended or been cancelled. One that is cancelled while it queues runs out of turn, only to fail at once.
func (d *Driver) leave(j *job) {
	l := j.lane
	if l == nil {
		return
	}
	j.lane = nil
	if at := slices.Index(l.seated, j); at >= 0 {
		l.seated, l.moved = slices.Delete(l.seated, at, at+1), true
		d.serve(l)
	} else if at := slices.Index(l.queue, j); at >= 0 {
		l.queue = slices.Delete(l.queue, at, at+1)
		d.scheduler.Schedule(j.Job)
	}
}

// dequeue returns the job of a call that waits for a seat, and takes it out of its queue, or else returns nil.
func (d *Driver) dequeue(key callKey) *job {
	l := d.lanes[ports.RouteOf(key.op).Lane]
	if l == nil {
		return nil
	}
	at := slices.IndexFunc(l.queue, func(j *job) bool { return keyOf(j.Call) == key })
	if at < 0 {
		return nil
	}
	j := l.queue[at]
	l.queue = slices.Delete(l.queue, at, at+1)
	return j
}
