package control

import (
	"maps"
	"slices"
	"sync"
	"time"

	"bobbin/adapters/finished"
	"bobbin/domain"
	"bobbin/domain/drain"
	"bobbin/ports"
)

// Vitals is what a node has done since it started.
type Vitals struct {
	Started time.Time
	// Contact is when the ResourceManager last answered, and ContactProblem why it has not since.
	Contact        time.Time
	ContactProblem string
	// Interval is the time between heartbeats that it last asked for.
	Interval                time.Duration
	Heartbeats, FailedCalls int64
	// StoreFailed is when a commit last failed, and StoreProblem why.
	StoreFailed  time.Time
	StoreProblem string
	// Space has the last check of each directory that answered it.
	Space map[domain.DiskNumber]domain.Space

	// Draining means that the ResourceManager seems to be draining the node.
	Draining bool
	Refusals Refusals

	Accepted int64
	// Starts times containers from their acceptance until they run. Localizations and Launches are parts of that.
	Starts, Localizations, Launches Timing
	// Localized sums up what containers have fetched, and found in the caches.
	Localized domain.Localization
	// Measuring is all the time that has gone into measuring containers.
	Measuring time.Duration
}

// TimingBounds are the upper limits of a [Timing]'s buckets.
func TimingBounds() [8]time.Duration {
	const ms = time.Millisecond
	return [...]time.Duration{10 * ms, 50 * ms, 250 * ms, time.Second, 5 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute}
}

// Timing is a histogram of durations.
type Timing struct {
	Count int64
	Total time.Duration
	// Within counts those that took no longer than each of the [TimingBounds].
	Within [8]int64
}

func (t *Timing) add(took time.Duration) {
	took = max(took, 0) // the clock may have been set back
	t.Count, t.Total = t.Count+1, t.Total+took
	for i, bound := range TimingBounds() {
		if took <= bound {
			t.Within[i]++
		}
	}
}

// Activity is what has been seen of one container. Its times are zero if they lie before the node's start.
type Activity struct {
	// Since is when it entered its state.
	Accepted, Since time.Time
	// Use is its last measurement, and zero before the first.
	Use       Sample
	PeakBytes int64
}

// Sample is one measurement of a container.
type Sample struct {
	Time                      time.Time
	MemoryBytes, VirtualBytes int64
	// Cores is the average since the measurement before.
	Cores float64
}

// keptSamples is three minutes' worth at Hadoop's interval, and 3 MB for 1,000 containers.
const keptSamples = 60

type watched struct {
	Activity
	spent   time.Duration
	samples []Sample
	// dossier is nil once the container's end is in the archive.
	dossier *dossier
}

// Journal is a [ports.Observer] and a [ports.Witness] that remembers what a node's core does not need: its stories, its containers'
// use and its counters. The zero value is ready for use.
type Journal struct {
	// Archive, unless nil, gets what is to outlast the containers and the node's process.
	Archive *finished.Archive

	mutex      sync.Mutex
	history    history
	vitals     Vitals
	drain      drain.Watch
	apps       map[domain.AppID]appFacts
	containers map[domain.ContainerID]*watched
	measuring  time.Time
	restored   bool
	// These last for one step.
	offered *ports.LaunchContext
	ended   []*watched
}

// Observe implements [ports.Observer].
func (j *Journal) Observe(now time.Time, event domain.Event, effects []domain.Effect) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	v := &j.vitals
	if v.Started.IsZero() {
		v.Started, v.Space, j.apps = now, map[domain.DiskNumber]domain.Space{}, map[domain.AppID]appFacts{}
	}
	switch e := event.(type) {
	case domain.Started:
		j.restore(e.Records)
	case domain.Done:
		j.answered(now, e)
	}
	for _, effect := range effects {
		switch e := effect.(type) {
		case domain.Changed:
			j.changed(now, event, e)
		case domain.Save:
			j.saved(now, e.Record)
		case domain.Erase:
			if id, is := e.Subject.App(); is {
				j.forgetApp(id)
			}
		case domain.Measure:
			j.measuring = now
		case domain.Launch:
			v.localized(e.Localization)
		}
	}
	j.fileEnded()
	j.offered = nil
	j.drain.Step(event, effects)
	v.Draining = j.drain.Draining
}

func (j *Journal) answered(now time.Time, done domain.Done) {
	v := &j.vitals
	switch done.Op {
	case domain.OpRegister:
		v.called(now, done.Why())
	case domain.OpHeartbeat:
		v.called(now, done.Why())
		if done.Err == nil {
			v.Heartbeats++
			v.Interval = domain.Heartbeat{}.ResultOf(done).Interval
		}
	case domain.OpCheckDisk:
		number, _ := done.Subject.Disk()
		v.Space[number] = domain.CheckDisk{}.ResultOf(done)
		if done.Err != nil {
			delete(v.Space, number)
		}
	case domain.OpMeasure:
		v.Measuring += max(now.Sub(j.measuring), 0)
		for _, m := range (domain.Measure{}).ResultOf(done) {
			w := j.container(m.Container)
			w.measured(now, &m)
			j.noteUse(w)
		}
	case domain.OpAwait:
		if d := j.dossierOf(done.Subject); d != nil && done.Err == nil {
			d.exited(domain.Await{}.ResultOf(done))
		}
	case domain.OpWeigh:
		j.weighed(domain.Weigh{}.ResultOf(done))
	}
}

// StoreFailed notes a commit that has failed.
func (j *Journal) StoreFailed(now time.Time, cause error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.vitals.StoreFailed, j.vitals.StoreProblem = now, cause.Error()
}

func (v *Vitals) called(now time.Time, problem string) {
	v.ContactProblem = problem
	if problem == "" {
		v.Contact = now
	} else {
		v.FailedCalls++
	}
}

func (v *Vitals) localized(l domain.Localization) {
	if l.FetchedFiles+l.CachedFiles == 0 {
		return
	}
	v.Localizations.add(l.Took)
	sum := &v.Localized
	sum.FetchedFiles, sum.FetchedBytes = sum.FetchedFiles+l.FetchedFiles, sum.FetchedBytes+l.FetchedBytes
	sum.CachedFiles, sum.CachedBytes = sum.CachedFiles+l.CachedFiles, sum.CachedBytes+l.CachedBytes
}

func (j *Journal) container(id domain.ContainerID) *watched {
	if j.containers == nil {
		j.containers = map[domain.ContainerID]*watched{}
	}
	if j.containers[id] == nil {
		j.containers[id] = &watched{}
	}
	return j.containers[id]
}

func (j *Journal) changed(now time.Time, event domain.Event, c domain.Changed) {
	j.history.add(now, c)
	id, ok := c.Subject.Container()
	if !ok {
		return
	}
	if c.To == domain.ContainerRetired || c.To == domain.ContainerGone { // the second drops a measurement that came late
		delete(j.containers, id)
		return
	}
	w := j.container(id)
	switch {
	case c.From == domain.ContainerNew:
		j.vitals.Accepted++
		w.Accepted = now
		if start, is := event.(domain.StartCalled); is {
			w.dossier = newDossier(&start.Spec, j.offered)
		}
	case c.From == domain.ContainerLaunching && c.To == domain.ContainerRunning && !w.Since.IsZero():
		j.vitals.Launches.add(now.Sub(w.Since))
		if !w.Accepted.IsZero() && w.Use.Time.IsZero() { // and so this is no relaunch
			j.vitals.Starts.add(now.Sub(w.Accepted))
		}
	}
	w.Since = now
	if w.dossier != nil {
		w.dossier.step(now, c)
	}
}

func (w *watched) measured(now time.Time, m *domain.Measurement) {
	sample := Sample{Time: now, MemoryBytes: m.Memory.Bytes, VirtualBytes: m.Virtual.Bytes}
	if elapsed := now.Sub(w.Use.Time); !w.Use.Time.IsZero() && elapsed > 0 {
		sample.Cores = max(m.CPU-w.spent, 0).Seconds() / elapsed.Seconds()
	}
	w.Use, w.spent, w.PeakBytes = sample, m.CPU, max(w.PeakBytes, sample.MemoryBytes)
	if len(w.samples) == keptSamples {
		w.samples = slices.Delete(w.samples, 0, 1)
	}
	w.samples = append(w.samples, sample)
}

func (j *Journal) fill(report *Report, subject domain.Subject) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	report.Vitals, report.Story = j.vitals, j.history.story(subject)
	report.Vitals.Space, report.Vitals.Refusals.ByReason = maps.Clone(j.vitals.Space), maps.Clone(j.vitals.Refusals.ByReason)
	report.Activity = make(map[domain.ContainerID]Activity, len(j.containers))
	for id, w := range j.containers {
		report.Activity[id] = w.Activity
	}
	if id, ok := subject.Container(); ok && j.containers[id] != nil {
		report.Samples = slices.Clone(j.containers[id].samples)
	}
}
