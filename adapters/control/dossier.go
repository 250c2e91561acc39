package control

import (
	"cmp"
	"slices"
	"time"

	"bobbin/adapters/finished"
	"bobbin/domain"
	"bobbin/ports"
)

// dossier gathers a container's record until it ends.
type dossier struct {
	finished.Draft
	// disks has its bytes on each file system.
	disks map[uint64]int64
	// recovered means that the archive may have its time before the node's start.
	recovered bool
	// filedAt is its peak when the archive last got it, plus one.
	filedAt int64
}

// appFacts are those of an application that the node has.
type appFacts struct {
	finished.App
	uid domain.UID
}

func newDossier(spec *domain.ContainerSpec, launch *ports.LaunchContext) *dossier {
	d := &dossier{Draft: finished.Draft{Launch: launch}}
	d.specify(spec)
	return d
}

func (d *dossier) specify(spec *domain.ContainerSpec) {
	d.Summary.ID, d.Summary.User = spec.ID, spec.User
	detail := &d.Detail
	detail.MemoryMB, detail.VCores, detail.Allocated = spec.Capacity.MemoryMB, spec.Capacity.VCores, spec.Created
	detail.Master, detail.Opportunistic = spec.Master, spec.Opportunistic
	if len(spec.Resources) > 0 { // the core drops them before the end
		d.Requested = spec.Resources
	}
}

func (d *dossier) update(r *domain.ContainerRecord) {
	d.specify(r.Spec)
	d.Summary.Launched, d.Detail.Tag = d.Summary.Launched || r.Dirs.Work != "", cmp.Or(r.Tag, d.Detail.Tag)
	if len(r.GPUs) > 0 {
		d.Detail.GPUs = r.GPUs
	}
	if r.State.Complete() {
		d.Outcome = r.Outcome
	}
}

func (d *dossier) step(now time.Time, c domain.Changed) {
	d.Detail.Story = finished.Abridge(append(d.Detail.Story, finished.Step{Time: now, Event: c.Trigger, State: c.To.String(), Detail: c.Detail}))
	if c.To == domain.ContainerRunning {
		d.Detail.Began, d.Stderr = cmp.Or(d.Detail.Began, now), ""
	}
}

func (d *dossier) exited(exit domain.Exit) {
	d.Stderr = exit.Stderr
	d.Detail.Peak = d.Detail.Peak.Max(finished.Peak{KernelBytes: exit.Used.PeakBytes, CPU: exit.Used.CPU})
}

// Offered implements [ports.Witness].
func (j *Journal) Offered(launch *ports.LaunchContext) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.offered = launch
}

// Uses implements [ports.Witness].
func (j *Journal) Uses(id domain.ContainerID, launch *ports.LaunchContext) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	switch d := j.dossierOf(id.Subject()); {
	case !j.restored:
		j.container(id).dossier = &dossier{Draft: finished.Draft{Launch: launch}, recovered: true}
	case d != nil:
		d.Launch = launch
	}
}

// dossierOf returns nil for a container that has none.
func (j *Journal) dossierOf(subject domain.Subject) *dossier {
	if id, is := subject.Container(); is && j.containers[id] != nil {
		return j.containers[id].dossier
	}
	return nil
}

// restore takes the stored records. A container among them that has ended may have done so just before a crash.
func (j *Journal) restore(records []domain.Record) {
	j.restored = true
	var held []domain.AppID
	for _, record := range records {
		switch r := record.(type) {
		case domain.AppRecord:
			if r.State != domain.AppGone {
				j.apps[r.ID], held = factsOf(&r), append(held, r.ID)
			}
		case domain.ContainerRecord:
			j.saved(time.Time{}, r)
		}
	}
	j.Archive.Hold(held...)
}

func factsOf(r *domain.AppRecord) appFacts {
	facts := appFacts{App: finished.App{ID: r.ID, User: r.Tenant.User}, uid: r.Tenant.UID}
	if r.Spec != nil {
		facts.Viewers = r.Spec.Viewers
	}
	if r.State >= domain.AppRetained {
		facts.Finished = r.Since
	}
	if r.Logs != nil {
		facts.Logs = domain.LogReport{App: r.ID, Status: r.Logs.Status, Message: r.Logs.Message}
	}
	return facts
}

func (j *Journal) saved(now time.Time, record domain.Record) {
	switch r := record.(type) {
	case domain.AppRecord:
		_, known := j.apps[r.ID]
		if !known && r.State != domain.AppGone {
			j.Archive.Hold(r.ID)
		}
		if known || r.State != domain.AppGone {
			j.apps[r.ID] = factsOf(&r)
		}
		if r.State == domain.AppGone {
			j.forgetApp(r.ID)
		}
	case domain.ContainerRecord:
		if d := j.dossierOf(r.Subject()); d != nil && d.Outcome == nil {
			if d.update(&r); d.Outcome != nil {
				d.Summary.Ended, j.ended = now, append(j.ended, j.containers[r.Spec.ID])
			}
		}
	}
}

func (j *Journal) forgetApp(id domain.AppID) {
	if facts, known := j.apps[id]; known {
		j.Archive.Release(facts.App)
		delete(j.apps, id)
	}
}

// fileEnded comes last in a step, which may have brought their application too.
func (j *Journal) fileEnded() {
	for _, w := range j.ended {
		j.file(w.dossier)
		w.dossier = nil
	}
	j.ended = nil
}

func (j *Journal) file(d *dossier) {
	app := j.apps[d.Summary.ID.App()].App
	app.ID, app.User = d.Summary.ID.App(), d.Summary.User
	j.Archive.Add(app, j.draftOf(d))
}

// draftOf shares nothing with the dossier that could change.
func (j *Journal) draftOf(d *dossier) *finished.Draft {
	draft := d.Draft
	draft.Detail.UID, draft.Detail.Story = j.apps[d.Summary.ID.App()].uid, slices.Clone(d.Detail.Story)
	return &draft
}

// noteUse files a container that runs at its first measurement, and whenever its peak has doubled, so that a crash costs little of its record.
func (j *Journal) noteUse(w *watched) {
	d := w.dossier
	if d == nil {
		return
	}
	d.Detail.Peak = d.Detail.Peak.Max(finished.Peak{MemoryBytes: w.Use.MemoryBytes, Cores: w.Use.Cores, CPU: w.spent})
	if peak := d.Detail.Peak.MemoryBytes; peak >= 2*d.filedAt {
		d.filedAt = peak + 1
		j.file(d)
	}
}

func (j *Journal) weighed(found domain.Weighing) {
	for _, weight := range found.Weights {
		d := j.dossierOf(weight.Container.Subject())
		if d == nil {
			continue
		}
		if d.disks == nil {
			d.disks = map[uint64]int64{}
		}
		d.disks[found.Device] = weight.Bytes
		var all int64
		for _, bytes := range d.disks {
			all += bytes
		}
		d.Detail.Peak.DiskBytes = max(d.Detail.Peak.DiskBytes, all)
	}
}

// current returns nil unless a container has yet to end.
func (j *Journal) current(id domain.ContainerID) (_ *finished.Draft, recovered bool) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	d := j.dossierOf(id.Subject())
	if d == nil || !j.restored {
		return nil, false
	}
	return j.draftOf(d), d.recovered
}

// Close files the containers that outlive the node's process, and closes the archive.
func (j *Journal) Close() {
	j.mutex.Lock()
	for _, w := range j.containers {
		if w.dossier != nil && j.restored {
			j.file(w.dossier)
		}
	}
	j.mutex.Unlock()
	j.Archive.Close()
}
