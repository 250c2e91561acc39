package control

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"bobbin/adapters/finished"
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
	// Story is oldest first. Unless it is a container's, it lacks what happened before the node started, or long ago.
	Story []Change
	// Record is the subject's, if that is a container which the node has or remembers. App is likewise for an application.
	Record *finished.Record
	App    *finished.Tally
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
	inventory, err := r.inspect(ctx)
	if err != nil {
		return Report{}, err
	}
	report := Report{Node: r.id, Time: time.Now(), Inventory: inventory}
	r.journal.fill(&report, subject)
	// What the node has can be told of without the archive.
	if id, is := subject.Container(); is {
		if err = r.recall(ctx, &report, id); report.Container(id) != nil {
			err = nil
		}
	} else if id, is := subject.App(); is {
		if report.App, err = r.journal.Archive.App(ctx, id); report.Application(id) != nil {
			err = nil
		}
	}
	return report, err
}

func (r *Reporter) inspect(ctx context.Context) (domain.Inventory, error) {
	r.inspecting.Lock()
	defer r.inspecting.Unlock()
	return r.node.Inspect(ctx)
}

func (r *Reporter) recall(ctx context.Context, report *Report, id domain.ContainerID) (err error) {
	draft, recovered := r.journal.current(id)
	if draft == nil || recovered {
		report.Record, err = r.journal.Archive.Container(ctx, id)
	}
	if earlier := report.Record; draft != nil {
		if report.Record = draft.Finish(); earlier != nil {
			report.Record.Follow(earlier)
		}
	}
	if report.Record != nil {
		report.Story = nil
		for _, step := range report.Record.Detail.Story {
			report.Story = append(report.Story, Change{Time: step.Time, Subject: id.Subject(), Trigger: step.Event, To: step.State, Detail: step.Detail})
		}
	}
	return err
}

// Finished lists the containers that have ended, and the starts that were refused.
func (r *Reporter) Finished(ctx context.Context, q finished.Query) (finished.Listing, error) {
	return r.journal.Archive.List(ctx, q)
}

// Remembered returns the applications that have any of those, the latest first.
func (r *Reporter) Remembered(ctx context.Context) ([]finished.Tally, error) {
	return r.journal.Archive.Apps(ctx)
}

// Recall returns nil for an application that has none of those.
func (r *Reporter) Recall(ctx context.Context, id domain.AppID) (*finished.Tally, error) {
	return r.journal.Archive.App(ctx, id)
}

// Container returns nil for one that the node does not have.
func (r *Report) Container(id domain.ContainerID) *domain.ContainerInfo {
	if at := slices.IndexFunc(r.Inventory.Containers, func(c domain.ContainerInfo) bool { return c.ID == id }); at >= 0 {
		return &r.Inventory.Containers[at]
	}
	return nil
}

// Application returns nil for one that the node does not have.
func (r *Report) Application(id domain.AppID) *domain.AppInfo {
	if at := slices.IndexFunc(r.Inventory.Apps, func(a domain.AppInfo) bool { return a.ID == id }); at >= 0 {
		return &r.Inventory.Apps[at]
	}
	return nil
}

// Covers reports whether a subject is a container, its application or the whole node.
func Covers(subject domain.Subject, id domain.ContainerID) bool {
	return subject == domain.Subject{} || subject == id.Subject() || subject == id.App().Subject()
}

// StateOf tells how a container has ended, in place of the states that follow.
func StateOf(c *domain.ContainerInfo) string {
	if c.Complete {
		return string(c.Outcome.Status.Ending())
	}
	return c.State.String()
}

// SummaryOf describes a container that has ended, for want of its record.
func (r *Report) SummaryOf(c *domain.ContainerInfo) finished.Summary {
	return finished.Summary{
		ID: c.ID, User: c.Tenant.User, Ending: c.Outcome.Status.Ending(), Ended: r.Activity[c.ID].Since,
		Status: c.Outcome.Status, Cause: c.Outcome.Redacted().Diagnostics, Launched: true,
	}
}

// Ended adds to a listing those that have ended and that only the inventory has, as happens without an archive.
func (r *Report) Ended(listing finished.Listing, q finished.Query) finished.Listing {
	if listing.Total > len(listing.Summaries) {
		return listing
	}
	listed := map[domain.ContainerID]bool{}
	for _, s := range listing.Summaries {
		listed[s.ID] = listed[s.ID] || s.Ending != domain.Refused
	}
	for i := range r.Inventory.Containers {
		if c := &r.Inventory.Containers[i]; c.Complete && !listed[c.ID] {
			if summary := r.SummaryOf(c); q.Admits(&summary) {
				listing.Summaries, listing.Total = append(listing.Summaries, summary), listing.Total+1
			}
		}
	}
	return listing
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
