package control

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"bobbin/domain"
)

// Concern is something that an operator should know of.
type Concern struct {
	// Grave means that the node takes no new work.
	Grave bool `json:"grave"`
	// Summary tells nothing of any tenant. Detail may.
	Summary string `json:"summary"`
	Detail  string `json:"detail,omitempty"`
}

const (
	// A heartbeat is late after so many intervals, but not before leastLateness.
	lateIntervals = 10
	leastLateness = 10 * time.Second
	// storeMemory is some of the driver's retries, each of which would fail anew.
	storeMemory = 3 * time.Second
)

// Concerns returns what is amiss, the gravest first.
func (r *Report) Concerns() (all []Concern) {
	add := func(grave bool, detail, format string, args ...any) {
		all = append(all, Concern{Grave: grave, Summary: fmt.Sprintf(format, args...), Detail: detail})
	}
	inventory, vitals := &r.Inventory, &r.Vitals
	switch state, silence := inventory.Node.State, r.Time.Sub(vitals.Contact); {
	case state == domain.NodeStarting || state == domain.NodeRegistering:
		add(true, vitals.ContactProblem, "The node is not registered with a ResourceManager")
	case state != domain.NodeJoined:
		add(true, "", "The node is stopping")
	case silence > max(lateIntervals*vitals.Interval, leastLateness):
		add(true, vitals.ContactProblem, "The ResourceManager has not answered a heartbeat for %s", silence.Round(time.Second))
	}
	if r.Time.Sub(vitals.StoreFailed) < storeMemory {
		add(true, vitals.StoreProblem, "The node cannot write its state")
	}
	if inventory.Health.Unhealthy { // the ResourceManager shows the report to all
		add(true, "", "The node is unhealthy: %s", inventory.Health.Report)
	}
	if vitals.Draining {
		add(false, "", "The node is being drained: the ResourceManager has left it no room for new containers")
	}
	if refused := vitals.Refusals.recent(r.Time); refused >= repeatedRefusals {
		add(false, vitals.Refusals.Last, "%d starts have been refused in the last %d minutes", refused, refusalMinutes)
	}
	for _, disk := range inventory.Disks {
		switch disk.State {
		case domain.DiskDead:
			add(false, disk.Fault, "The disk of %s has failed", disk.Dir)
		case domain.DiskTight:
			add(false, disk.Fault, "The disk of %s is short of room", disk.Dir)
		}
	}
	for _, lease := range inventory.Leases {
		if lease.State == domain.LeaseQuarantined {
			add(false, lease.Problem, "The uid %d is quarantined", lease.Tenant.UID)
		}
	}
	unserved := slices.DeleteFunc(slices.Clone(inventory.Queue), func(app domain.AppID) bool {
		_, claiming := r.claimFor(app)
		return claiming
	})
	if len(unserved) > 0 && len(inventory.Free) == 0 {
		add(false, "", "The pool of %d is exhausted, with %d waiting", r.PoolSize(), len(unserved))
	}
	if inventory.TagProblem != "" {
		add(false, inventory.TagProblem, "The file of network tags was refused, so the last good one stays in force")
	}
	if inventory.LabelProblem != "" {
		add(false, inventory.LabelProblem, "The node's labels were refused, so the last good ones stay in force")
	}
	return all
}

// Healthy reports whether none of these concerns is grave.
func Healthy(concerns []Concern) bool { return len(concerns) == 0 || !concerns[0].Grave }

// Why says what a container waits for, or nothing if it runs or has ended. It may name the container's sources.
func (r *Report) Why(c *domain.ContainerInfo) string {
	why := r.waitOf(c)
	if why != "" && c.Failures > 0 {
		why += fmt.Sprintf("; %d attempts have failed", c.Failures)
	}
	return why
}

func (r *Report) waitOf(c *domain.ContainerInfo) string {
	switch c.State {
	case domain.ContainerWaiting:
		return r.WhyNoUID(c.ID.App())
	case domain.ContainerLocalizing:
		return r.whyLocalizing(c)
	case domain.ContainerQueued:
		return "it waits for room on the node"
	case domain.ContainerLaunching:
		return "its directories and process are being made"
	case domain.ContainerResetting:
		return "it is between two runs"
	case domain.ContainerCancelling:
		return "it was stopped in mid-launch, and waits for that to end"
	case domain.ContainerLingering:
		return "its command has ended, and what that left running has a moment to finish"
	case domain.ContainerStopping:
		return "it has been sent SIGTERM, and is within its grace period"
	case domain.ContainerKilling:
		return "it has been sent SIGKILL, and some of its processes have yet to end"
	case domain.ContainerCleaning:
		return "its files are being removed"
	}
	return ""
}

// WhyNoUID says what an application that is not active waits for.
func (r *Report) WhyNoUID(app domain.AppID) string {
	inventory := &r.Inventory
	if uid, claiming := r.claimFor(app); claiming {
		return fmt.Sprintf("it waits for the uid %d to be claimed on this host", uid)
	}
	if at := slices.Index(inventory.Queue, app); at >= 0 {
		return fmt.Sprintf("it waits for a uid from a pool of %d, and is number %d of %d in the queue", r.PoolSize(), at+1, len(inventory.Queue))
	}
	return ""
}

// claimFor finds a lease by its submitter, since an application stays in the queue until its uid has been claimed.
func (r *Report) claimFor(app domain.AppID) (_ domain.UID, claiming bool) {
	for _, lease := range r.Inventory.Leases {
		if lease.State == domain.LeaseClaiming && slices.ContainsFunc(r.Inventory.Apps, func(a domain.AppInfo) bool { return a.ID == app && a.Tenant.User == lease.Tenant.User }) {
			return lease.Tenant.UID, true
		}
	}
	return 0, false
}

func (r *Report) whyLocalizing(c *domain.ContainerInfo) string {
	if c.Doing == domain.OpLookUpGroups {
		return "its submitter's groups are being looked up, for its network tag"
	}
	if gpus := r.Inventory.GPUs; gpus != nil && slices.Contains(gpus.Waiting, c.ID) {
		return fmt.Sprintf("it waits for GPUs: it asks for %d, and %d of %d are free", c.Capacity.GPUs(), len(gpus.Devices)-gpus.Leased(), len(gpus.Devices))
	}
	var missing []domain.Source
	for _, resource := range r.ResourcesOf(c) {
		if resource.State != domain.ResourceReady && resource.State != domain.ResourcePublishing && resource.State != domain.ResourceTrimming {
			missing = append(missing, resource.Source)
		}
	}
	switch {
	case len(c.Resources) == 0 && r.Inventory.Tags == nil:
		return "it waits for the file of network tags to be read"
	case len(missing) == 1:
		return fmt.Sprintf("it waits for the download of %s", missing[0])
	case len(missing) > 1:
		return fmt.Sprintf("it waits for %d downloads, such as %s", len(missing), missing[0])
	}
	return ""
}

// ResourcesOf returns the cache entries that a container holds.
func (r *Report) ResourcesOf(c *domain.ContainerInfo) (held []domain.ResourceInfo) {
	all := r.Inventory.Resources // in the order of their ids
	for _, id := range slices.Compact(slices.Sorted(slices.Values(c.Resources))) {
		if at, found := slices.BinarySearchFunc(all, id, func(r domain.ResourceInfo, id domain.ResourceID) int { return cmp.Compare(r.Entry.ID, id) }); found {
			held = append(held, all[at])
		}
	}
	return held
}
