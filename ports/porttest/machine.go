package porttest

import (
	"context"
	"maps"
	"slices"
	"testing"

	"bobbin/domain"
	"bobbin/ports"
)

// Adapter is a host under test, and the publisher that reads its caches.
type Adapter struct {
	ports.Warden
	ports.Publisher
}

// Host is the contract of [ports.Host] and of [ports.Publisher].
func Host(t *testing.T, newMachine func(*testing.T) Machine) {
	for _, part := range []struct {
		name string
		run  func(*testing.T, func(*testing.T) Machine)
	}{
		{"survey", surveyCases}, {"accounts", accountCases}, {"containers", containerCases}, {"resources", resourceCases},
		{"uploads", uploadCases}, {"disks", diskCases}, {"measurements", measurementCases}, {"revisions", revisionCases},
		{"kept applications", keptAppCases}, {"directories", directoryCases}, {"GPUs", gpuCases},
	} {
		t.Run(part.name, func(t *testing.T) { part.run(t, newMachine) })
	}
}

// Machine is the harness for a host's ports. It starts with nothing on it.
type Machine struct {
	// Start returns an adapter that knows only what the machine does, as after a crash. The last one is not used again.
	Start func() Adapter
	// Pool has at least two uids, or none.
	Pool               []domain.UID
	LocalDirs, LogDirs []string

	// Command returns what makes a container run a program.
	Command func(id domain.ContainerID, program Program) *ports.LaunchContext
	// Release lets a program that waits go on to its exit.
	Release func(id domain.ContainerID)
	// Publish makes a file that anyone may fetch. Other names beside it do not exist.
	Publish func(name string, size int) domain.Source
	// Occupy has another node claim a uid, until that one scrubs it.
	Occupy func(uid domain.UID) (scrub func())
	// OfferGPUs counts from the next start. It is nil for a host that cannot set any apart.
	OfferGPUs func([]domain.GPU)

	// Runs counts how often a container's program has got as far as to wait or exit.
	Runs func(id domain.ContainerID) int
	// Alive reports whether the program, or a child of it, is there.
	Alive func(id domain.ContainerID) bool
	// Look returns what is on the disks, without asking the adapter.
	Look func() Contents
	Wait Wait
}

// Program describes a container's command. It survives QUIT, as Java does.
type Program struct {
	Code uint8
	// Waits keeps it from exiting until it is released.
	Waits       bool
	IgnoresTerm bool
	// LeavesChild starts a process in a session of its own, which never exits.
	LeavesChild bool
	// KillsParent kills the shell that would record the code.
	KillsParent bool
}

// Contents has the owner of each directory on a machine, which is zero unless it is a pool uid.
type Contents struct {
	Apps, Logs map[domain.AppID]domain.UID
	// Kept has the applications whose directories are kept for debugging. What is in those counts as Other.
	Kept       map[domain.AppID]domain.UID
	Containers map[domain.ContainerID]domain.UID
	// Whole and Partial are cache entries.
	Whole, Partial map[domain.ResourceID]domain.UID
	// Other has the owners of whatever else there is.
	Other []domain.UID
}

// NewContents returns disks with nothing on them.
func NewContents() Contents {
	return Contents{
		Apps: map[domain.AppID]domain.UID{}, Logs: map[domain.AppID]domain.UID{}, Containers: map[domain.ContainerID]domain.UID{},
		Whole: map[domain.ResourceID]domain.UID{}, Partial: map[domain.ResourceID]domain.UID{}, Kept: map[domain.AppID]domain.UID{},
	}
}

func (d Contents) hasAnyOf(uid domain.UID) bool {
	return slices.Contains(d.Other, uid) || owns(uid, d.Kept) ||
		owns(uid, d.Apps) || owns(uid, d.Logs) || owns(uid, d.Containers) || owns(uid, d.Whole) || owns(uid, d.Partial)
}

func owns[K comparable](uid domain.UID, owners map[K]domain.UID) bool {
	return slices.Contains(slices.Collect(maps.Values(owners)), uid)
}

// trial is one case on one machine. Its helpers make each call twice, since every call may be repeated.
type trial struct {
	Machine
	t          *testing.T
	host       Adapter
	alice, bob domain.Tenant
}

type hostCase struct {
	name string
	run  func(*trial)
}

// runCases runs the pooled cases only on machines with a pool.
func runCases(t *testing.T, newMachine func(*testing.T) Machine, cases, pooled []hostCase) {
	if len(newMachine(t).Pool) > 0 {
		cases = slices.Concat(cases, pooled)
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			m := &trial{Machine: newMachine(t), t: t, alice: domain.Tenant{User: "alice"}, bob: domain.Tenant{User: "bob"}}
			if len(m.Pool) > 0 {
				m.alice.UID, m.bob.UID = m.Pool[0], m.Pool[1]
			}
			m.restart()
			c.run(m)
		})
	}
}

func (m *trial) restart() { m.host = m.Start() }

func (m *trial) twice(call domain.Call) {
	m.t.Helper()
	for _, attempt := range []string{"first", "repeated"} {
		if err := Tell(m.t.Context(), m.host, call); err != nil {
			m.t.Fatalf("the %s %s: %v", attempt, call.Op(), err)
		}
	}
}

func (m *trial) claim(tenants ...domain.Tenant) {
	m.t.Helper()
	for _, tenant := range tenants {
		if tenant.UID != 0 {
			m.twice(domain.Claim{Tenant: tenant})
		}
	}
}

func (m *trial) scrub(tenant domain.Tenant) {
	m.t.Helper()
	m.twice(domain.Scrub{UID: tenant.UID})
}

func (m *trial) tryLaunch(at domain.Placement, program Program) error {
	launch := domain.Launch{Placement: at, LocalDirs: m.LocalDirs, LogDirs: m.LogDirs}
	return Launch(m.t.Context(), m.host, launch, m.Command(at.Container, program))
}

// launch returns once the program runs.
func (m *trial) launch(tenant domain.Tenant, id domain.ContainerID, program Program) domain.Placement {
	m.t.Helper()
	at := domain.Placement{Container: id, Tenant: tenant}
	must(m.t, m.tryLaunch(at, program))
	must(m.t, m.tryLaunch(at, program))
	m.Wait("the program to run", func() bool { return m.Runs(id) > 0 })
	return at
}

// run launches a program that succeeds, and awaits it.
func (m *trial) run(tenant domain.Tenant, id domain.ContainerID) domain.Placement {
	m.t.Helper()
	at := m.launch(tenant, id, Program{})
	m.awaits(at, domain.Exit{})
	return at
}

func (m *trial) awaits(at domain.Placement, want domain.Exit) {
	m.t.Helper()
	for range 2 {
		exit, err := Ask(m.t.Context(), m.host, domain.Await{Placement: at, Leftovers: true})
		must(m.t, err)
		exit.Stderr, exit.Used = "", domain.Consumption{}
		equal(m.t, "the exit", exit, want)
		equal(m.t, "a process is left", m.Alive(at.Container), false)
	}
}

// outlives shows that a wait for the command kills nothing. Then it kills the rest.
func (m *trial) outlives(at domain.Placement, want domain.Exit) {
	m.t.Helper()
	early := want
	early.Leftovers = true
	for range 2 {
		exit, err := Ask(m.t.Context(), m.host, domain.Await{Placement: at})
		must(m.t, err)
		exit.Stderr, exit.Used = "", domain.Consumption{}
		equal(m.t, "the exit", exit, early)
		equal(m.t, "a process is left", m.Alive(at.Container), true)
	}
	_, err := Ask(m.cancelled(), m.host, domain.Await{Placement: at, Leftovers: true})
	mustFail(m.t, "a cancelled wait for the leftovers", err)
	m.signal(at, domain.SignalKill)
	m.awaits(at, want)
}

func (m *trial) signal(at domain.Placement, signal domain.Signal) {
	m.t.Helper()
	m.twice(domain.SendSignal{Placement: at, Signal: signal})
}

const sourceSize = 3000

func (m *trial) entry(id domain.ResourceID, visibility domain.Visibility, tenant domain.Tenant) domain.CacheEntry {
	entry := domain.CacheEntry{ID: id, Disk: m.LocalDirs[int(id)%len(m.LocalDirs)], Visibility: visibility, Name: "data"}
	if visibility != domain.Public {
		entry.Tenant = tenant
	}
	if visibility == domain.Application {
		entry.App = app(1)
	}
	return entry
}

func (m *trial) staged() domain.CacheEntry {
	entry := m.entry(1, domain.Public, m.alice)
	entry.App = app(1)
	return entry
}

func (m *trial) fetch(entry domain.CacheEntry) domain.CacheEntry {
	m.t.Helper()
	source := m.Publish(entry.Name, sourceSize)
	for range 2 {
		download, err := Fetch(m.t.Context(), m.host, domain.Fetch{Entry: entry, Source: source}, nil)
		must(m.t, err)
		equal(m.t, "the size", download.Bytes, sourceSize)
	}
	return entry
}

func (m *trial) fetchMissing(entry domain.CacheEntry) {
	m.t.Helper()
	source := m.Publish(entry.Name, sourceSize)
	source.Path += "-missing"
	entry.Name = source.Name()
	_, err := Fetch(m.t.Context(), m.host, domain.Fetch{Entry: entry, Source: source}, nil)
	mustFail(m.t, "fetching a missing file", err)
}

func (m *trial) cancelled() context.Context {
	ctx, cancel := context.WithCancel(m.t.Context())
	cancel()
	return ctx
}
