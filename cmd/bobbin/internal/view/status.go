package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"bobbin/adapters/control"
	"bobbin/domain"
)

type status struct {
	Time    time.Time `json:"time"`
	Node    string    `json:"node,omitempty"`
	State   string    `json:"state"`
	Started time.Time `json:"started"`
	// Healthy means that no concern is grave.
	Healthy  bool              `json:"healthy"`
	Draining bool              `json:"draining"`
	Concerns []control.Concern `json:"concerns"`
	// Contact is when the ResourceManager last answered.
	Contact    time.Time      `json:"last_contact,omitzero"`
	Capacity   amount         `json:"capacity"`
	Allocated  amount         `json:"allocated"`
	Memory     int64          `json:"memory_bytes"`
	Cores      float64        `json:"cores"`
	Pool       poolSummary    `json:"pool"`
	GPUs       *gpuSummary    `json:"gpus,omitempty"`
	Cache      cacheSummary   `json:"cache"`
	Ended      ends           `json:"ended"`
	Submitters []submitterRow `json:"submitters"`
	Apps       []appRow       `json:"applications"`
	Containers []containerRow `json:"containers"`
}

type amount struct {
	MemoryMB int64 `json:"memory_mb"`
	VCores   int32 `json:"vcores"`
}

type poolSummary struct {
	Size    int `json:"size"`
	Free    int `json:"free"`
	Waiting int `json:"waiting"`
}

type cacheSummary struct {
	Entries int   `json:"entries"`
	Bytes   int64 `json:"bytes"`
}

type ends struct {
	Succeeded int64 `json:"succeeded"`
	Failed    int64 `json:"failed"`
	Killed    int64 `json:"killed"`
	// Refused counts starts.
	Refused int64 `json:"refused"`
}

type appRow struct {
	ID    domain.AppID `json:"id"`
	User  string       `json:"user"`
	UID   domain.UID   `json:"uid,omitempty"`
	State string       `json:"state"`
}

type containerRow struct {
	ID         domain.ContainerID `json:"id"`
	User       string             `json:"user"`
	UID        domain.UID         `json:"uid,omitempty"`
	State      string             `json:"state"`
	Since      time.Time          `json:"state_since,omitzero"`
	Use        use                `json:"use"`
	Why        string             `json:"why,omitempty"`
	ExitStatus *domain.ExitStatus `json:"exit_status,omitempty"`
}

// use is what a container was granted and, while it runs and once it has been measured, what it uses.
type use struct {
	Granted     amount    `json:"granted"`
	Measured    time.Time `json:"measured,omitzero"`
	MemoryBytes int64     `json:"memory_bytes"`
	PeakBytes   int64     `json:"peak_bytes"`
	Cores       float64   `json:"cores"`
	diskUse
}

func amountOf(c domain.Capacity) amount { return amount{MemoryMB: c.MemoryMB, VCores: c.VCores} }

func useOf(report *control.Report, c *domain.ContainerInfo) use {
	activity := report.Activity[c.ID]
	u := use{Granted: amountOf(c.Capacity), PeakBytes: activity.PeakBytes}
	if !c.Complete {
		u.diskUse = diskUseOf(&report.Inventory, func(w domain.Weight) bool { return w.Container == c.ID })
		u.Measured, u.MemoryBytes, u.Cores = activity.Use.Time, activity.Use.MemoryBytes, activity.Use.Cores
	}
	return u
}

// of leaves out a grant of zero, which is no limit.
func (u use) of(used string, limited bool, granted string) string {
	if u.Measured.IsZero() {
		used = "-"
	}
	if !limited {
		return used
	}
	return used + " of " + granted
}

func (u use) memory() string {
	return u.of(size(u.MemoryBytes), u.Granted.MemoryMB > 0, size(u.Granted.MemoryMB<<20))
}

func (u use) cores() string {
	return u.of(fmt.Sprintf("%.2f", u.Cores), u.Granted.VCores > 0, fmt.Sprint(u.Granted.VCores))
}

// Status shows the whole node.
func Status(report control.Report) View {
	inventory, load, concerns := &report.Inventory, report.Load(), report.Concerns()
	v := status{
		Time: report.Time, Node: report.Node, State: inventory.Node.State.String(), Started: report.Vitals.Started, Contact: report.Vitals.Contact,
		Healthy: control.Healthy(concerns), Draining: report.Vitals.Draining,
		Concerns: append([]control.Concern{}, concerns...),
		Capacity: amountOf(inventory.Capacity), Allocated: amountOf(load.Allocated), Memory: load.MemoryBytes, Cores: load.Cores,
		Pool:       poolSummary{Size: report.PoolSize(), Free: len(inventory.Free), Waiting: len(inventory.Queue)},
		Ended:      ends{Succeeded: inventory.Ends.Succeeded, Failed: inventory.Ends.Failed, Killed: inventory.Ends.Killed, Refused: report.Vitals.Refusals.Total()},
		Submitters: submitters(inventory),
		GPUs:       gpusOf(inventory.GPUs),
		Apps: each(inventory.Apps, func(a domain.AppInfo) appRow {
			return appRow{ID: a.ID, User: a.Tenant.User, UID: a.Tenant.UID, State: a.State.String()}
		}),
		Containers: each(inventory.Containers, func(c domain.ContainerInfo) containerRow { return containerRowOf(&report, &c) }),
	}
	slices.SortStableFunc(v.Containers, func(a, b containerRow) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, r := range inventory.Resources {
		v.Cache.Entries, v.Cache.Bytes = v.Cache.Entries+1, v.Cache.Bytes+r.Bytes
	}
	return v
}

func containerRowOf(report *control.Report, c *domain.ContainerInfo) containerRow {
	row := containerRow{
		ID: c.ID, User: c.Tenant.User, UID: c.Tenant.UID, State: c.State.String(), Since: report.Activity[c.ID].Since,
		Use: useOf(report, c), Why: report.Why(c),
	}
	if c.Complete {
		row.ExitStatus = &c.Outcome.Status
	}
	return row
}

func (c containerRow) age(now time.Time) string {
	if c.Since.IsZero() {
		return "-"
	}
	return age(c.Since, now)
}

func (c containerRow) rank() int {
	switch {
	case c.Why != "":
		return 0
	case c.ExitStatus == nil:
		return 1
	default:
		return 2
	}
}

func (v status) render(p *page) {
	health, contact, pool := "healthy", "never", "none"
	if !v.Healthy {
		health = "UNHEALTHY"
	}
	if v.Draining {
		health += ", being drained"
	}
	if !v.Contact.IsZero() {
		contact = age(v.Contact, v.Time) + " ago"
	}
	if v.Pool.Size > 0 {
		pool = fmt.Sprintf("%d of %d uids in use, %d waiting", v.Pool.Size-v.Pool.Free, v.Pool.Size, v.Pool.Waiting)
	}
	memory := fmt.Sprintf("%s used, %s allocated", size(v.Memory), size(v.Allocated.MemoryMB<<20))
	cores := fmt.Sprintf("%.2f used, %d allocated", v.Cores, v.Allocated.VCores)
	if v.Node != "" { // an embedded node's capacity holds nothing back
		memory, cores = memory+" of "+size(v.Capacity.MemoryMB<<20), fmt.Sprint(cores, " of ", v.Capacity.VCores)
	}
	p.table(slices.Concat([][]string{
		{"Node:", fmt.Sprintf("%s, up %s", cmp.Or(v.Node, "embedded"), age(v.Started, v.Time))},
		{"State:", v.State + ", " + health},
		{"Heartbeat:", contact},
		{"Memory:", memory},
		{"Cores:", cores},
	}, v.GPUs.facts(), [][]string{
		{"Pool:", pool},
		{"Caches:", fmt.Sprintf("%s in %s", size(v.Cache.Bytes), english.Plural(v.Cache.Entries, "entry", ""))},
		{"Applications:", census(each(v.Apps, func(a appRow) string { return a.State }))},
		{"Containers:", census(each(v.Containers, func(c containerRow) string { return c.State }))},
		{"Ended:", fmt.Sprintf("%d succeeded, %d failed, %d killed, %d refused", v.Ended.Succeeded, v.Ended.Failed, v.Ended.Killed, v.Ended.Refused)},
	}))
	p.section("CONCERN", each(v.Concerns, func(c control.Concern) []string { return []string{strings.TrimSuffix(c.Summary+": "+c.Detail, ": ")} }))
	p.section("SUBMITTER,DISK,INODES", each(v.Submitters, func(s submitterRow) []string {
		return []string{s.User, size(s.DiskBytes), fmt.Sprint(s.DiskInodes)}
	}))
	p.gpus(v.GPUs.rows())
	p.section("CONTAINER,USER,STATE,FOR,MEMORY,CORES,NOTE", each(v.Containers, func(c containerRow) []string {
		note := c.Why
		if c.ExitStatus != nil && note == "" {
			note = fmt.Sprint("exit status ", int(*c.ExitStatus))
		}
		return []string{c.ID.String(), c.User, c.State, c.age(v.Time), c.Use.memory(), c.Use.cores(), note}
	}))
}

// census counts each state, as in "3 running, 1 waiting".
func census(states []string) string {
	counts := map[string]int{}
	for _, state := range states {
		counts[state]++
	}
	parts := each(slices.Sorted(maps.Keys(counts)), func(state string) string { return fmt.Sprint(counts[state], " ", state) })
	return cmp.Or(strings.Join(parts, ", "), "none")
}
