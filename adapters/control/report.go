package control

import (
	"context"
	"strings"
	"sync"
	"time"

	"bobbin/domain"
)

// Report is what a node holds at one moment, and how one subject came to be as it is.
type Report struct {
	// Node is its id, as HOST:PORT. An embedded node has none.
	Node      string
	Time      time.Time
	Inventory domain.Inventory
	Vitals    Vitals
	// Activity has what the node has seen of each container since it started.
	Activity map[domain.ContainerID]Activity
	// Story is oldest first. It lacks what happened before the node started, or long ago.
	Story []Change
	// Samples has the subject's latest measurements, oldest first, if it is a container.
	Samples []Sample
}

// Inspector is a node that can describe itself.
type Inspector interface {
	Inspect(ctx context.Context) (domain.Inventory, error)
}

// Reporter joins what a node holds now with what its journal has seen.
type Reporter struct {
	id      string
	node    Inspector
	journal *Journal
	// inspecting keeps callers from filling the node's queue with its most costly question.
	inspecting sync.Mutex
}

// NewReporter returns a reporter for a node that the journal observes.
func NewReporter(id string, node Inspector, journal *Journal) *Reporter {
	return &Reporter{id: id, node: node, journal: journal}
}

// Report describes the node, with one subject's story.
func (r *Reporter) Report(ctx context.Context, subject domain.Subject) (Report, error) {
	r.inspecting.Lock()
	defer r.inspecting.Unlock()
	inventory, err := r.node.Inspect(ctx)
	if err != nil {
		return Report{}, err
	}
	report := Report{Node: r.id, Time: time.Now(), Inventory: inventory}
	r.journal.fill(&report, subject)
	return report, nil
}

// Load is what a node's containers have been granted and what they use.
type Load struct {
	// Containers counts those that have not ended.
	Containers  int
	Allocated   domain.Capacity
	MemoryBytes int64
	// VirtualBytes is measured only where it is limited.
	VirtualBytes int64
	Cores        float64
}

// Load sums up the containers that have not ended. Those in the queue have been granted nothing yet.
func (r *Report) Load() (load Load) {
	for i := range r.Inventory.Containers {
		if c := &r.Inventory.Containers[i]; !c.Complete {
			use := r.Activity[c.ID].Use
			load.Containers++
			load.MemoryBytes, load.VirtualBytes, load.Cores = load.MemoryBytes+use.MemoryBytes, load.VirtualBytes+use.VirtualBytes, load.Cores+use.Cores
			if c.State != domain.ContainerQueued {
				load.Allocated.MemoryMB += c.Capacity.MemoryMB
				load.Allocated.VCores += c.Capacity.VCores
			}
		}
	}
	return load
}

// CacheOf names an entry's cache: public, private, application or staged.
func CacheOf(entry *domain.CacheEntry) string {
	if entry.Staged() {
		return "staged"
	}
	return strings.ToLower(string(entry.Visibility))
}

// PoolSize leaves out the uids that are on their last lease, since the pool no longer has them.
func (r *Report) PoolSize() int {
	size := len(r.Inventory.Free)
	for _, lease := range r.Inventory.Leases {
		if !lease.Retired {
			size++
		}
	}
	return size
}
