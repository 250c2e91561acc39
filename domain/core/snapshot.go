package core

import (
	"encoding/json"
	"slices"

	"bobbin/domain"
)

// Snapshot is a copy of a core between two steps, with all that it has in flight. Unlike a restart
// from the records, [Resume] goes on exactly as the original would. It holds no secrets, and has a JSON form.
type Snapshot struct{ image image }

// image is the stored form, so its fields are only ever added to. Lists keep the order of their sets.
// An entity's facts are its plain fields that no record has, and are copied whole.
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

	Accepted []acceptance `json:",omitempty"`
	CanPool  bool         `json:",omitempty"`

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
	nodeFacts
	Record            domain.NodeRecord
	State             domain.NodeState
	Capacity          domain.Capacity
	Live, Owed, Sent  []domain.ContainerID
	Untold, Uploading []domain.AppID           `json:",omitempty"`
	Contenders        []domain.ContainerID     `json:",omitempty"`
	Labels            labelling                `json:",omitzero"`
	Grown             []domain.ContainerUpdate `json:",omitempty"`
	GrownSent         int                      `json:",omitempty"`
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
	containerFacts
	run
	Record     domain.ContainerRecord
	Coming     []domain.ResourceID `json:",omitempty"`
	AwaitsGPUs bool                `json:",omitempty"`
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
	resourceFacts
	Record  domain.ResourceRecord
	Holders []domain.ContainerID
	Upload  upload          `json:",omitzero"`
	Aliases []domain.Source `json:",omitempty"`
}

type diskImage struct {
	workImage
	diskFacts
	State   domain.DiskState
	Doubted []domain.ResourceID
	Scale   scale `json:",omitzero"`
}

type probeImage struct {
	workImage
	probeFacts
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
		GPUs: c.gpus.gpuMemory, CanPool: c.caches.canPool,
	}
	im.Accepted = slices.Clone(c.caches.accepted)
	for e := c.caches.unused.Front(); e != nil; e = e.Next() {
		im.Unused = append(im.Unused, e.Value.(*resource).id())
	}
	return &Snapshot{image: im}
}

func (n *node) image() nodeImage {
	im := nodeImage{
		workImage: n.work.image(), nodeFacts: n.nodeFacts, State: n.state, Record: n.stored, Capacity: n.capacity,
		Live: project(n.live.Items(), (*container).id), Owed: project(n.owed.Items(), (*container).id),
		Untold: project(n.unreportedLogs.Items(), (*application).key), Uploading: project(n.uploading.Items(), (*application).key),
		Contenders: project(n.contenders.Items(), (*container).id), Labels: n.labels, Grown: slices.Clone(n.grown), GrownSent: n.grownSent,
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
	record.Pulled = project(ct.pulled, (*resource).id)
	if ct.outcome != nil {
		record.Outcome = new(ct.outcome.Redacted())
	}
	facts := ct.containerFacts
	facts.Deferred = slices.Clone(ct.Deferred)
	return containerImage{
		workImage: ct.work.image(), containerFacts: facts, run: ct.run, Record: record, Coming: project(ct.coming, (*resource).id),
		AwaitsGPUs: ct.awaitsGPUs(),
	}
}

func (r *resource) image() resourceImage {
	return resourceImage{
		workImage: r.work.image(), resourceFacts: r.resourceFacts, Record: r.record().(domain.ResourceRecord),
		Holders: project(r.holders.Items(), (*container).id), Upload: r.upload, Aliases: slices.Clone(r.aliases),
	}
}

func (d *disk) image() diskImage {
	doubted := slices.DeleteFunc(slices.Clone(d.doubted), func(r *resource) bool { return r.holders.Len() == 0 })
	return diskImage{workImage: d.work.image(), diskFacts: d.diskFacts, State: d.state, Doubted: project(doubted, (*resource).id), Scale: d.scale}
}

func (p *probe) image() probeImage { return probeImage{p.work.image(), p.probeFacts} }

func (s *tombstone) image() retiredImage {
	return retiredImage{workImage: s.work.image(), Record: s.stored}
}

func (l *lease) image() leaseImage {
	return leaseImage{workImage: l.work.image(), Record: l.record().(domain.LeaseRecord), Strikes: l.strikes, Retired: l.retired}
}
