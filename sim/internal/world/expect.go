package world

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"bobbin/domain"
	"bobbin/sim/internal/host"
	"bobbin/sim/internal/script"
)

// memory is what expectations need to know of a node's past.
type memory struct {
	changes          map[domain.Subject]*domain.Changed // the last of each, if the scenario expects anything
	outcomes         map[domain.Subject]domain.Outcome
	newest           map[string]domain.Subject // the last download of each file
	fetches, uploads map[string]int
	said             map[domain.Subject]string // the last detail of each one's transitions
	failed           map[domain.Subject]string // the link of each container's last resource that failed
	launches         map[domain.ContainerID][]*host.Group
	usage            domain.Usage // in the last heartbeat
	tallies          map[effectKind]tally
	replies          map[domain.Subject]domain.Reply // the last about each container
}

func newMemory() memory { return memory{fetches: map[string]int{}, uploads: map[string]int{}} }

// remember makes room for all that a sweep has no use for.
func (m *memory) remember() {
	m.changes, m.outcomes = map[domain.Subject]*domain.Changed{}, map[domain.Subject]domain.Outcome{}
	m.said, m.failed = map[domain.Subject]string{}, map[domain.Subject]string{}
	m.newest, m.launches = map[string]domain.Subject{}, map[domain.ContainerID][]*host.Group{}
	m.tallies, m.replies = map[effectKind]tally{}, map[domain.Subject]domain.Reply{}
}

func (m *memory) observe(w *World, effects []domain.Effect) {
	for _, effect := range effects {
		if call, ok := effect.(domain.Call); ok {
			m.count(string(call.Op()), call.Subject(), call)
		}
		switch e := effect.(type) {
		case domain.Changed:
			if _, named := w.names[e.Subject]; named || e.Subject.Kind() != "container" {
				m.changes[e.Subject], m.said[e.Subject] = &e, cmp.Or(e.Detail, m.said[e.Subject])
			}
		case domain.Fetch:
			m.newest[fileName(&e.Source)] = e.Entry.ID.Subject()
		case domain.Heartbeat:
			m.usage = e.Report.Usage
		case domain.Halt:
			m.count("halt", domain.Subject{}, e)
		case domain.SetTimer:
			m.count("timer", e.Timer.Subject, e)
		case domain.Save:
			m.count("save", e.Record.Subject(), e.Record)
			if r, ok := e.Record.(domain.ContainerRecord); ok && r.Outcome != nil && w.names[r.Subject()] != "" {
				m.outcomes[r.Subject()] = *r.Outcome
			}
			if r, ok := e.Record.(domain.ContainerRecord); ok && r.Course != nil && len(r.Course.Failed) > 0 {
				m.failed[r.Subject()] = r.Course.Failed[len(r.Course.Failed)-1].Link
			}
		}
	}
}

func (m *memory) spawned(w *World, g *host.Group) {
	if m.launches != nil && w.names[g.ID.Subject()] != "" {
		m.launches[g.ID] = append(m.launches[g.ID], g)
	}
}

func (m *memory) state(subject domain.Subject, otherwise string) string {
	if changed := m.changes[subject]; changed != nil {
		return changed.To.String()
	}
	return otherwise
}

// untilBound is how long "until" waits.
const untilBound = 24 * time.Hour

func (w *World) expect(e script.Expect) {
	deadline := w.agenda.Now() + untilBound
	complaint := w.unmet(e)
	for e.Patient && complaint != "" && !w.failed() && w.agenda.Step(deadline) {
		complaint = w.unmet(e)
	}
	if complaint != "" && e.Patient {
		complaint += ", even after " + untilBound.String()
	}
	if complaint != "" {
		w.fail("expectation", complaint)
	}
}

// unmet describes the first fact that does not hold. It is empty if all do.
func (w *World) unmet(e script.Expect) string {
	for _, fact := range e.Facts {
		actual := w.property(e, fact.Key)
		part, isPart := strings.CutPrefix(fact.Value, "~")
		if actual != fact.Value && (!isPart && fact.Key != "says" || !strings.Contains(actual, part)) {
			return fmt.Sprintf("%s has %s %q, where %q is expected", e.Name, fact.Key, actual, fact.Value)
		}
	}
	return ""
}

func (w *World) property(e script.Expect, key string) string {
	n := w.nodes[e.Node]
	if strings.Contains(key, ".") {
		n, subject := w.locate(e.Named)
		return n.valueAt(subject, key)
	}
	switch e.Kind {
	case script.KindJob:
		return string(w.apps[e.Name].Job.State)
	case script.KindRecord:
		return either(w.isBound(e.Name), script.RecordBound, script.RecordGone)
	case script.KindContainer:
		return w.containerProperty(e.Name, key)
	case script.KindApp:
		if key == "homes" {
			return strconv.Itoa(w.homes(w.apps[e.Name].User))
		}
		return n.appProperty(w.apps[e.Name].ID, key)
	case script.KindUID:
		return n.uidProperty(e.UID, key)
	case script.KindDisk:
		return n.diskProperty(e.Disk, key)
	case script.KindFile:
		return n.fileProperty(e.Name, key)
	default:
		return n.property(key)
	}
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

const none = "none"

func (w *World) containerProperty(name, key string) string {
	c := w.containers[name]
	id, n := c.Spec.ID, w.nodes[c.Node]
	outcome, concluded := n.memory.outcomes[id.Subject()]
	switch launches := n.memory.launches[id]; {
	case key == "state":
		return n.memory.state(id.Subject(), script.NoState)
	case key == "status" && concluded:
		return strconv.Itoa(int(outcome.Status))
	case key == "says":
		return outcome.Diagnostics
	case key == "uid" && len(launches) > 0:
		return strconv.Itoa(int(launches[0].Tenant.UID))
	case key == "tag" && len(launches) > 0:
		return strconv.Itoa(int(launches[0].Tag))
	case key == "gpus" && len(launches) > 0:
		return cmp.Or(domain.ListMinors(launches[len(launches)-1].GPUs), none)
	case key == "memory-mb" && len(launches) > 0:
		return strconv.FormatInt(launches[len(launches)-1].Limit>>20, 10)
	case key == "links" && len(launches) > 0:
		var names []string
		for _, link := range launches[len(launches)-1].Links {
			names = append(names, link.Name)
		}
		return cmp.Or(strings.Join(names, ","), none)
	case key == "layers" && len(launches) > 0:
		return layersOf(launches[len(launches)-1])
	case key == "failed":
		return cmp.Or(n.memory.failed[id.Subject()], none)
	case key == "launches":
		return strconv.Itoa(len(launches))
	case key == "processes":
		return n.processes(func(g *host.Group) bool { return g.ID == id })
	case key == "refused" && c.Refusal != nil:
		return string(c.Refusal.Reason)
	case key == "refused":
		return "no"
	default:
		return none
	}
}

func (n *node) appProperty(id domain.AppID, key string) string {
	switch key {
	case "state":
		return n.memory.state(id.Subject(), script.NoState)
	case "saved":
		count := 0
		for _, upload := range n.host.Uploads[id] {
			count += len(upload.Containers)
		}
		return strconv.Itoa(count)
	case "saved-for":
		var versions []string
		for _, upload := range n.host.Uploads[id] {
			versions = append(versions, upload.ManagerVersion)
		}
		return strings.Join(versions, ",")
	case "aggregation":
		return cmp.Or(string(n.manager.Logs[id].Status), none)
	case "says":
		return n.manager.Logs[id].Message
	case "entries":
		count := 0
		for _, record := range n.store.Records {
			if entry, _ := record.(domain.EntryRecord); entry.App == id {
				count++
			}
		}
		return strconv.Itoa(count)
	case "secrets":
		if n.process == nil {
			return none
		}
		app, _ := n.process.driver.Application(id) // one that is refused has none
		return strconv.Itoa(len(app.Services))
	}
	return n.files(func(f *host.File) bool {
		return f.App == id && (f.Kind == host.Logs) == (key == "logs") && (f.Kind == host.Kept) == (key == "kept")
	})
}

func (n *node) uidProperty(uid domain.UID, key string) string {
	switch key {
	case "state":
		return n.memory.state(uid.Subject(), domain.LeaseFree.String())
	case "user":
		return cmp.Or(n.host.Tenants[uid], none)
	case "files":
		return n.files(func(f *host.File) bool { return f.Owner.UID == uid })
	case "processes":
		return n.processes(func(g *host.Group) bool { return g.Tenant.UID == uid })
	default:
		return cmp.Or(n.memory.changes[uid.Subject()], &domain.Changed{}).Detail
	}
}

func (n *node) fileProperty(name, key string) string {
	switch subject, fetched := n.memory.newest[name]; {
	case key == "fetches":
		return strconv.Itoa(n.memory.fetches[name])
	case key == "copies":
		return n.files(func(f *host.File) bool { return f.Kind == host.Cached && f.Entry.Name == name })
	case key == "uploads":
		return strconv.Itoa(n.memory.uploads[name])
	case key == "staged":
		return n.files(func(f *host.File) bool { return f.Entry.Staged() && f.Entry.Name == name })
	case key == "originals":
		return n.files(func(f *host.File) bool { return f.Original && f.Entry.Name == name })
	case key == "says":
		return n.memory.said[subject]
	case fetched:
		return n.memory.state(subject, script.NoState)
	default:
		return script.NoState
	}
}

func (n *node) diskProperty(number domain.DiskNumber, key string) string {
	entries, shelves := 0, map[domain.Shelf]bool{}
	for _, f := range n.host.Files {
		if f.Kind == host.Cached && f.Disk == n.host.Disks[number-1] {
			entries, shelves[f.Entry.Shelf] = entries+1, true
		}
	}
	switch key {
	case "entries":
		return strconv.Itoa(entries)
	case "shelves":
		return strconv.Itoa(len(shelves))
	default:
		return n.memory.state(number.Subject(), domain.DiskSound.String())
	}
}

func (n *node) property(key string) string {
	switch {
	case key == "aborts":
		return strconv.FormatInt(n.gauge.aborts, 10)
	case key == "health":
		return either(n.manager.Health.Unhealthy, "unhealthy", "healthy")
	case key == "says":
		return n.manager.Health.Report
	case key == "partition":
		return cmp.Or(*cmp.Or(n.manager.Labels.Partition, new("")), none)
	case key == "confirmed":
		return strconv.Itoa(n.manager.Confirmed)
	case key == "keepers":
		return either(n.isKeeper(), "1", "0")
	case key == "records":
		return strconv.Itoa(len(n.store.Records))
	case key == "memory-mb":
		return strconv.FormatInt(n.memory.usage.MemoryMB, 10)
	case key == "cores":
		return fmt.Sprintf("%.0f", n.memory.usage.Cores)
	case n.process == nil:
		return script.NodeDown
	case key == "counts":
		return counts(n.process.driver.Inspect())
	default:
		return n.memory.state(domain.Subject{}, "starting")
	}
}

// counts lists those of a node's own counters that are not zero.
func counts(inventory domain.Inventory) string {
	var all []string
	add := func(name string, count int64) {
		if count > 0 {
			all = append(all, fmt.Sprint(name, ":", count))
		}
	}
	add("timeouts", inventory.Ends.Unleased)
	add("gpu-timeouts", inventory.Ends.WithoutGPUs)
	add("hits", inventory.Counts.Hits)
	add("downloads", inventory.Counts.Downloads)
	add("failed-downloads", inventory.Counts.FailedDownloads)
	for _, upload := range inventory.Counts.Uploads {
		add(string(upload.Result), upload.Count)
	}
	return cmp.Or(strings.Join(all, ","), none)
}

func (n *node) files(match func(*host.File) bool) string {
	total := 0
	for _, f := range n.host.AllFiles() {
		if match(f) {
			total++
		}
	}
	return strconv.Itoa(total)
}

func (n *node) processes(match func(*host.Group) bool) string {
	total := 0
	for _, g := range n.host.Groups {
		if match(g) {
			total += g.Processes()
		}
	}
	return strconv.Itoa(total)
}
