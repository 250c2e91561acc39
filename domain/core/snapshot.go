package core

import (
	"encoding/json"
	"slices"
	"time"

	"bobbin/domain"
)

// Snapshot is a copy of a core between two steps, with all that it has in flight. Unlike a restart
// from the records, [Resume] goes on exactly as the original would. It holds no secrets, and has a JSON form.
type Snapshot struct{ image image }

// image is the stored form, so its fields are only ever added to. Lists keep the order of their sets.
type image struct {
	Config     domain.Config
	Node       nodeImage
	Apps       []appImage
	Containers []containerImage
	Retired    []retiredImage
	Leases     []leaseImage
	Resources  []resourceImage
	Disks      []diskImage
	Probes     []probeImage   `json:",omitempty"`
	Health     *domain.Health `json:",omitempty"`
	StoreFault string         `json:",omitempty"`

	Free   []domain.UID
	Queue  []domain.AppID
	Unused []domain.ResourceID

	Tagging tagging `json:",omitzero"`
	Monitor monitor `json:",omitzero"`
	Fillers fillers `json:",omitzero"`

	GPUs gpuMemory `json:",omitzero"`

	LastHandle               domain.LaunchHandle
	LastTimer, EvictionTimer uint64
	NextLocal, NextLogs      int
}

type workImage struct {
	Calls    []domain.Op `json:",omitempty"`
	Timer    uint64      `json:",omitempty"`
	Failures int         `json:",omitempty"`
}

type nodeImage struct {
	workImage
	Record                   domain.NodeRecord
	State                    domain.NodeState
	Dismissal                string
	Capacity                 domain.Capacity
	Admitted, News, Stopping bool
	ManagerID                int64
	ResponseID               int32
	StopTimer                uint64
	Live, Owed, Sent         []domain.ContainerID
	Untold, Uploading        []domain.AppID           `json:",omitempty"`
	Contenders               []domain.ContainerID     `json:",omitempty"`
	Labels                   labelling                `json:",omitzero"`
	Grown                    []domain.ContainerUpdate `json:",omitempty"`
	GrownSent                int                      `json:",omitempty"`
	Heeded, WasUnhealthy     bool                     `json:",omitempty"`
}

type appImage struct {
	workImage
	Record          domain.AppRecord
	TurnedAway      int `json:",omitempty"`
	Occupants, Done []domain.ContainerID
	Resources       []domain.ResourceID
	Shipment        logUpload            `json:",omitzero"`
	Surplus         surplus              `json:",omitzero"`
	Entries         []domain.EntryRecord `json:",omitempty"`
}

type containerImage struct {
	workImage
	Record                       domain.ContainerRecord
	Missing, Refetches           int
	Began                        time.Time
	Localization                 domain.Localization
	CPU                          processorTime `json:",omitzero"`
	Deferred                     []domain.Signal
	Delivered, Acknowledged      bool
	Coming                       []domain.ResourceID `json:",omitempty"`
	Linking                      int                 `json:",omitempty"`
	Unsized, Cleared, Terminated bool                `json:",omitempty"`
	AwaitsGPUs                   bool                `json:",omitempty"`
}

type retiredImage struct {
	workImage
	Record domain.RetiredRecord
}

type leaseImage struct {
	workImage
	Record  domain.LeaseRecord
	Strikes int
	Retired bool
}

type resourceImage struct {
	workImage
	Record      domain.ResourceRecord
	Credentials domain.LaunchHandle
	For         domain.AppID `json:",omitzero"`
	Holders     []domain.ContainerID
	Failure     string `json:",omitempty"`
	Blameless   bool   `json:",omitempty"`
	WasHeld     bool   `json:",omitempty"`
	Upload      upload `json:",omitzero"`
}

type diskImage struct {
	workImage
	State    domain.DiskState
	Due      bool
	Headroom int64
	Doubted  []domain.ResourceID
	Fault    string    `json:",omitempty"`
	Judged   time.Time `json:",omitzero"`
	Scale    scale     `json:",omitzero"`
}

type probeImage struct {
	workImage
	Due, Answered bool
	Finding       string `json:",omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (s *Snapshot) MarshalJSON() ([]byte, error) { return json.Marshal(&s.image) }

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Snapshot) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &s.image) }

// Records returns the record of each application, container, lease and resource that is under way, and the node's state.
func (s *Snapshot) Records() (records []domain.Record, nodeState domain.NodeState) {
	return slices.Concat(
		project(s.image.Apps, func(a appImage) domain.Record { return a.Record }),
		project(s.image.Leases, func(l leaseImage) domain.Record { return l.Record }),
		project(s.image.Resources, func(r resourceImage) domain.Record { return r.Record }),
		project(s.image.Containers, func(t containerImage) domain.Record { return t.Record }),
	), s.image.Node.State
}

func project[From, To any](items []From, f func(From) To) []To {
	all := slices.Grow([]To(nil), len(items))
	for _, item := range items {
		all = append(all, f(item))
	}
	return all
}

func (ct *container) id() domain.ContainerID { return ct.spec.ID }
func (r *resource) id() domain.ResourceID    { return r.entry.ID }

func (w *work) image() workImage {
	return workImage{Calls: slices.Clone(w.flight), Timer: w.timer, Failures: w.failures}
}

// Snapshot copies the core.
func (c *Core) Snapshot() *Snapshot {
	im := image{
		Config: c.config, Node: c.node.image(),
		Apps:       project(slices.Concat(inOrder(c.apps), inOrder(c.departed)), (*application).image),
		Resources:  project(inOrder(c.caches.byID), (*resource).image),
		Containers: project(inOrder(c.containers), (*container).image),
		Retired:    project(inOrder(c.retired), (*tombstone).image),
		Leases:     project(inOrder(c.pool.byUID), (*lease).image),
		Free:       slices.Clone(c.pool.free), Queue: project(c.pool.queue, (*application).key),
		LastHandle: c.lastHandle, LastTimer: c.lastTimer, EvictionTimer: c.caches.timer, Disks: project(c.disks, (*disk).image),
		NextLocal: c.localDirs.first, NextLogs: c.logDirs.first, Tagging: c.tagging, Monitor: c.monitor, Fillers: c.fillers,
		Probes: project(c.probes, (*probe).image), Health: c.health.verdict, StoreFault: c.health.storeFault,
		GPUs: c.gpus.gpuMemory,
	}
	for e := c.caches.unused.Front(); e != nil; e = e.Next() {
		im.Unused = append(im.Unused, e.Value.(*resource).id())
	}
	return &Snapshot{image: im}
}

func (n *node) image() nodeImage {
	im := nodeImage{
		workImage: n.work.image(), State: n.state, Record: n.stored, Dismissal: n.dismissal,
		Capacity: n.capacity, Admitted: n.admitted, News: n.news, Stopping: n.stopping, ManagerID: n.managerID,
		ResponseID: n.responseID, StopTimer: n.stopTimer,
		Live: project(n.live.Items(), (*container).id), Owed: project(n.owed.Items(), (*container).id),
		Untold: project(n.unreportedLogs.Items(), (*application).key), Uploading: project(n.uploading.Items(), (*application).key),
		Contenders: project(n.contenders.Items(), (*container).id), Labels: n.labels, Grown: slices.Clone(n.grown), GrownSent: n.grownSent,
		Heeded: n.statusesAccepted, WasUnhealthy: n.wasUnhealthy,
	}
	if n.awaits(domain.OpHeartbeat) {
		im.Sent = project(n.sent, (*container).id)
	}
	return im
}

func (a *application) image() appImage {
	return appImage{
		workImage: a.work.image(), Record: a.record().(domain.AppRecord), TurnedAway: a.turnedAway, Resources: project(a.resources.Items(), (*resource).id),
		Occupants: project(a.occupants.Items(), (*container).id), Done: project(a.done.Items(), (*container).id), Shipment: a.logUpload,
		Surplus: a.surplus, Entries: a.entries.inOrder(),
	}
}

func (ct *container) image() containerImage {
	record := ct.record().(domain.ContainerRecord)
	record.Resources, record.Tag = project(ct.resources, (*resource).id), ct.tag
	if ct.outcome != nil {
		record.Outcome = new(ct.outcome.Redacted())
	}
	return containerImage{
		workImage: ct.work.image(), Record: record, Missing: ct.missing, Refetches: ct.refetches, Began: ct.began, Localization: ct.localization,
		Deferred: slices.Clone(ct.deferred), Delivered: ct.delivered, Acknowledged: ct.acknowledged, CPU: ct.cpu,
		Coming: project(ct.coming, (*resource).id), Linking: ct.linking, Unsized: ct.unsized, Cleared: ct.cleared, Terminated: ct.terminated,
		AwaitsGPUs: ct.awaitsGPUs(),
	}
}

func (r *resource) image() resourceImage {
	return resourceImage{
		workImage: r.work.image(), Record: r.record().(domain.ResourceRecord), Credentials: r.credentials, For: r.asker,
		Holders: project(r.holders.Items(), (*container).id), Failure: r.failure, Blameless: r.blameless, WasHeld: r.wasHeld, Upload: r.upload,
	}
}

func (d *disk) image() diskImage {
	doubted := slices.DeleteFunc(slices.Clone(d.doubted), func(r *resource) bool { return r.holders.Len() == 0 })
	return diskImage{
		workImage: d.work.image(), State: d.state, Due: d.due, Headroom: d.headroom,
		Doubted: project(doubted, (*resource).id), Fault: d.fault, Judged: d.judged, Scale: d.scale,
	}
}

func (p *probe) image() probeImage {
	return probeImage{workImage: p.work.image(), Due: p.due, Answered: p.known, Finding: p.finding}
}

func (s *tombstone) image() retiredImage {
	return retiredImage{workImage: s.work.image(), Record: s.stored}
}

func (l *lease) image() leaseImage {
	return leaseImage{workImage: l.work.image(), Record: l.record().(domain.LeaseRecord), Strikes: l.strikes, Retired: l.retired}
}
