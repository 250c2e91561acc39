package core

import (
	"maps"
	"slices"

	"bobbin/domain"
)

// missingService returns the first service that a start brings data for and the node lacks.
func (c *Core) missingService(spec *domain.ContainerSpec) (string, bool) {
	for _, service := range spec.Services {
		if !slices.Contains(c.config.Services, service) {
			return service, true
		}
	}
	return "", false
}

// keepServiceData keeps what came with this step's start, unless the attempt has sent data for those services before.
func (a *application) keepServiceData(c *Core, spec *domain.ContainerSpec) {
	had, attempt := a.services, spec.ID.Attempt.Seq
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(had.Names, spec.Services))))
	if len(spec.Services) == 0 || attempt < had.Attempt || attempt == had.Attempt && len(names) == len(had.Names) {
		return
	}
	c.dropLaunch(&a.services.Launch)
	c.lastHandle++
	c.write(domain.KeepLaunch{Handle: c.lastHandle, Only: domain.PartServices, Inherits: had.Launch})
	a.services = domain.ServiceData{Launch: c.lastHandle, Attempt: attempt, Names: names}
	c.touch(a)
}

// entries are what services have asked the node to remember of one application. Each has a record of its own.
type entries struct {
	byKey map[entryKey]domain.EntryRecord
	bytes int
}

type entryKey struct{ service, key string }

// mostEntryBytes keeps one application from filling the node's memory or its store.
const mostEntryBytes = 16 << 20

func (e *entries) put(record domain.EntryRecord) {
	if e.byKey == nil {
		e.byKey = map[entryKey]domain.EntryRecord{}
	}
	key := entryKey{record.Service, record.Key}
	if old, replaces := e.byKey[key]; replaces {
		e.bytes -= old.Size()
	}
	e.byKey[key] = record
	e.bytes += record.Size()
}

func (e *entries) inOrder() []domain.EntryRecord {
	return slices.SortedFunc(maps.Values(e.byKey), func(a, b domain.EntryRecord) int { return a.Subject().Compare(b.Subject()) })
}

func (c *Core) enrolEntry(entry domain.ServiceEntry) *domain.RefusalError {
	a := c.apps[entry.App]
	switch {
	case c.node.state == domain.NodeStarting:
		return refuse(domain.RefusedNotReady, "The node is still starting")
	case c.isStalled():
		return refuse(domain.RefusedNotReady, "The node cannot write its state")
	case a == nil || a.state.Ended():
		return refuse(domain.RefusedUnknown, "Application %s does not run on this node", entry.App)
	case a.entries.bytes+entry.Size() > mostEntryBytes:
		return refuse(domain.RefusedInvalid, "Application %s has registered %d MiB with this node's services, which is the most", entry.App, mostEntryBytes>>20)
	}
	record, replaces := a.entries.byKey[entryKey{entry.Service, entry.Key}]
	if !replaces { // none goes before all do, so their count is an unused number
		record.Number = uint32(len(a.entries.byKey) + 1)
	}
	record.ServiceEntry = entry
	a.entries.put(record)
	c.write(domain.Save{Record: record})
	return nil
}

// leaveServices forgets all that an application has given them.
func (a *application) leaveServices(c *Core) {
	c.dropLaunch(&a.services.Launch)
	a.services = domain.ServiceData{}
	for _, record := range a.entries.inOrder() {
		c.write(domain.Erase{Subject: record.Subject()})
	}
	a.entries = entries{}
}

func (c *Core) restoreEntry(record domain.EntryRecord) error {
	a := c.apps[record.App]
	if a == nil {
		return errNoApp
	}
	a.entries.put(record)
	return nil
}

// Enrolled returns the value of an application's entry.
func (c *Core) Enrolled(app domain.AppID, service, key string) (value string, found bool, _ *domain.RefusalError) {
	if _, refusal := c.View(app); refusal != nil {
		return "", false, refusal
	}
	record, found := c.apps[app].entries.byKey[entryKey{service, key}]
	return record.Value, found, nil
}
