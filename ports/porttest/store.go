package porttest

import (
	"math"
	"slices"
	"testing"
	"time"

	"bobbin/domain"
	"bobbin/ports"
)

// Storage is the harness for a [ports.Store]. It starts empty.
type Storage struct {
	// Open returns a store that knows only what is durable. The last one is not used again.
	Open func() ports.Store
}

// Store is the contract of [ports.Store].
func Store(t *testing.T, newStorage func(*testing.T) Storage) {
	for _, c := range []struct {
		name string
		run  func(*storeTrial)
	}{
		{"a new store is empty", func(s *storeTrial) { s.holds(nil, launches{}) }},
		{"every kind of record comes back, in the order of subjects", roundTrip},
		{"writes apply in order", writesInOrder},
		{"a commit that fails leaves nothing", atomicCommit},
	} {
		t.Run(c.name, func(t *testing.T) {
			storage := newStorage(t)
			c.run(&storeTrial{Storage: storage, t: t, store: storage.Open()})
		})
	}
}

type launches = map[domain.LaunchHandle]*ports.LaunchContext

type storeTrial struct {
	Storage
	t     *testing.T
	store ports.Store
}

func (s *storeTrial) commit(writes ...ports.Write) {
	s.t.Helper()
	for range 2 {
		must(s.t, s.store.Commit(s.t.Context(), writes))
	}
}

func (s *storeTrial) holds(records []domain.Record, kept launches) {
	s.t.Helper()
	for range 2 {
		stored, err := s.store.Load(s.t.Context())
		must(s.t, err)
		equal(s.t, "records", stored.Records, records)
		equal(s.t, "launches", stored.Launches, kept)
		s.store = s.Open()
	}
}

func save(record domain.Record) ports.Write { return ports.Write{Effect: domain.Save{Record: record}} }

func erase(record domain.Record) ports.Write {
	return ports.Write{Effect: domain.Erase{Subject: record.Subject()}}
}

func keep(handle domain.LaunchHandle, launch *ports.LaunchContext) ports.Write {
	return ports.Write{Effect: domain.KeepLaunch{Handle: handle}, Launch: launch}
}

func drop(handle domain.LaunchHandle) ports.Write {
	return ports.Write{Effect: domain.DropLaunch{Handle: handle}}
}

// sampleRecords are in the order of their subjects, which for 9 and 10 is not that of their names.
func sampleRecords() []domain.Record {
	when := time.Date(2031, time.March, 4, 5, 6, 7, 89, time.UTC)
	tenant := domain.Tenant{User: "zoë <\"&\">", UID: 10}
	source := domain.Source{Scheme: "hdfs", Authority: "nn:8020", Path: "/a b/c.jar", Modified: domain.AnyTime, Type: domain.Pattern, Pattern: `lib/.*\.so`}
	spec := domain.ContainerSpec{
		ID: container(1, 17<<40|2), User: tenant.User, Capacity: domain.Capacity{MemoryMB: 1 << 40, VCores: 2}, Priority: -1, Created: when,
		Version: 3, Master: true, Opportunistic: true, NodeLabel: "gpu", AllocationID: math.MaxInt64, Tags: []string{"web"},
		ManagerID: 4, Expires: when.Add(time.Hour), Services: []string{"mapreduce_shuffle"},
		Resources: []domain.ResourceRequest{{Link: "lib/*", Source: source, Visibility: domain.Application}},
	}
	entry := domain.CacheEntry{ID: math.MaxInt64, Disk: "/disk", Visibility: domain.Application, Tenant: tenant, App: app(1), Name: "c.jar"}
	return []domain.Record{
		domain.NodeRecord{Boot: "boot"},
		domain.AppRecord{ID: app(9999), State: domain.AppActive, Tenant: tenant},
		domain.AppRecord{ID: app(10000), State: domain.AppRetained, Since: when, Kept: true},
		domain.RetiredRecord{ID: container(1, 1), Until: when},
		domain.ContainerRecord{
			State: domain.ContainerKilling, Spec: &spec, Launch: math.MaxUint64, Resources: []domain.ResourceID{entry.ID}, GPUs: []domain.GPUMinor{0, 253},
			Outcome: &domain.Outcome{Status: domain.ExitAborted, Diagnostics: "two\nlines\x00"},
		},
		domain.LeaseRecord{Tenant: domain.Tenant{UID: 9}, State: domain.LeaseFree, Since: when},
		domain.LeaseRecord{Tenant: tenant, State: domain.LeaseQuarantined, Since: when, Problem: "busy"},
		domain.ResourceRecord{Entry: domain.CacheEntry{ID: 9, Visibility: domain.Public}, State: domain.ResourceRemoving},
		domain.ResourceRecord{Entry: entry, State: domain.ResourceReady, Source: source, Bytes: 1 << 50},
	}
}

func roundTrip(s *storeTrial) {
	kept := launches{
		1:              {Commands: []string{"echo", "$A"}, Env: map[string]string{"A": "", "B": "é\n"}, Credentials: []byte("HDTS\x00\xff")},
		math.MaxUint64: {Argv: []string{"printf", ""}},
	}
	for _, record := range slices.Backward(sampleRecords()) {
		s.commit(save(record))
	}
	for handle, launch := range kept {
		s.commit(keep(handle, launch))
	}
	s.holds(sampleRecords(), kept)

	var undo []ports.Write
	for _, record := range sampleRecords() {
		undo = append(undo, erase(record))
	}
	s.commit(append(undo, drop(1), drop(math.MaxUint64))...)
	s.holds(nil, launches{})
}

func writesInOrder(s *storeTrial) {
	id := container(1, 1)
	running, retired := domain.ContainerRecord{Spec: &domain.ContainerSpec{ID: id}}, domain.RetiredRecord{ID: id}
	node, lease := domain.NodeRecord{Boot: "boot"}, domain.LeaseRecord{Tenant: domain.Tenant{UID: 1}}
	launch := &ports.LaunchContext{Commands: []string{"true"}}
	s.commit(save(running), save(retired), erase(node), save(node), save(lease), erase(lease), keep(1, launch), drop(1), drop(2), keep(2, launch))
	s.commit()
	s.holds([]domain.Record{node, retired}, launches{2: launch})
}

func atomicCommit(s *storeTrial) {
	node, launch := domain.NodeRecord{Boot: "boot"}, &ports.LaunchContext{Commands: []string{"true"}}
	s.commit(save(node), keep(1, launch))
	writes := []ports.Write{erase(node), drop(1), save(domain.AppRecord{ID: app(1)}), {Effect: domain.Halt{}}}
	mustFail(s.t, "a commit of what is no write", s.store.Commit(s.t.Context(), writes))
	s.holds([]domain.Record{node}, launches{1: launch})
}
