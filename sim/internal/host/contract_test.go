package host_test

import (
	"context"
	"testing"
	"time"

	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/porttest"
	"bobbin/sim/internal/agenda"
	"bobbin/sim/internal/fault"
	"bobbin/sim/internal/host"
)

func TestHostKeepsTheContracts(t *testing.T) {
	for name, pool := range map[string][]domain.UID{"with a pool": {1, 2}, "without a pool": nil} {
		t.Run(name, func(t *testing.T) {
			porttest.Host(t, func(t *testing.T) porttest.Machine { return newMachine(t, pool) })
		})
	}
}

func TestStoreKeepsTheContract(t *testing.T) {
	porttest.Store(t, func(*testing.T) porttest.Storage {
		store := host.NewStore()
		return porttest.Storage{Open: func() ports.Store { return store }}
	})
}

// machine is a simulated host, and the world outside it.
type machine struct {
	*host.Host
	t        *testing.T
	clock    agenda.Agenda
	programs map[domain.ContainerID]porttest.Program
	runs     map[domain.ContainerID]int
	files    map[domain.Source]host.Size
	shared   host.SharedCache
}

func newMachine(t *testing.T, pool []domain.UID) porttest.Machine {
	m := &machine{t: t, programs: map[domain.ContainerID]porttest.Program{}, runs: map[domain.ContainerID]int{}, files: map[domain.Source]host.Size{}}
	m.Host = host.New(&m.clock, m, 2, host.Size{Bytes: 1 << 30, Inodes: 1 << 20})
	return porttest.Machine{
		Start: func() porttest.Adapter { return porttest.Adapter{Warden: ports.Dispatch(m), Publisher: m} }, // the model keeps nothing in a process
		Pool:  pool, LocalDirs: m.Dirs(), LogDirs: m.Dirs(),
		Command: func(id domain.ContainerID, program porttest.Program) *ports.LaunchContext {
			m.programs[id] = program
			return &ports.LaunchContext{}
		},
		Release: func(id domain.ContainerID) {
			g, code := m.Group(id), m.programs[id].Code
			m.clock.After(time.Second, func() { m.Exit(g, code) })
		},
		Publish: func(name string, size int) domain.Source {
			source := domain.Source{Path: "/" + name, Type: domain.File}
			m.files[source] = host.Size{Bytes: int64(size), Inodes: 1}
			return source
		},
		Occupy: func(uid domain.UID) func() {
			m.Squatted[uid] = true
			return func() { delete(m.Squatted, uid) }
		},
		OfferGPUs: func(devices []domain.GPU) { m.GPUs.Rules = &domain.GPURules{Devices: devices} },
		Runs:      func(id domain.ContainerID) int { return m.runs[id] },
		Alive:     func(id domain.ContainerID) bool { return m.Group(id) != nil && m.Group(id).Processes() > 0 },
		Look:      m.look, Wait: m.wait,
	}
}

func (m *machine) wait(what string, done func() bool) {
	for limit := m.clock.Now() + time.Hour; !done(); {
		if !m.clock.Step(limit) {
			m.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Await lets time pass where the model says that the call would block.
func (m *machine) Await(ctx context.Context, await domain.Await) (domain.Exit, error) {
	for {
		exit, err := m.Host.Await(ctx, await)
		g := m.Blocked()
		if g == nil {
			return exit, err
		}
		if ctx.Err() != nil {
			return domain.Exit{}, ctx.Err()
		}
		changed := false
		g.OnChange(func() { changed = true })
		m.wait("a process to die", func() bool { return changed })
	}
}

func (m *machine) look() porttest.Contents {
	disks := porttest.NewContents()
	for _, f := range m.AllFiles() {
		switch uid := f.Owner.UID; {
		case f.Kind == host.AppDir:
			disks.Apps[f.App] = uid
		case f.Kind == host.Kept:
			disks.Kept[f.App] = uid
		case f.Kind == host.Logs:
			disks.Logs[f.App] = uid
		case f.Kind == host.WorkDir:
			disks.Containers[f.Container] = uid
		case f.Whole:
			disks.Whole[f.Entry.ID] = uid
		default:
			disks.Partial[f.Entry.ID] = uid
		}
	}
	return disks
}

func (m *machine) Program(id domain.ContainerID, _ *ports.LaunchContext) host.Program {
	described := m.programs[id]
	program := host.Program{Runs: time.Second, Exit: described.Code, IgnoresTerm: described.IgnoresTerm, Lingers: described.LeavesChild}
	if described.Waits {
		program.Runs = fault.Forever
	}
	return program
}

func (*machine) Content(source domain.Source) domain.Content {
	return domain.Content{Size: 1, Digest: source.Name()}
}

func (m *machine) Download(source domain.Source) (host.Size, domain.Origin, bool) {
	size, exists := m.files[source]
	return size, domain.Origin{Public: true}, exists
}

func (m *machine) Authorize(domain.AppID, [][]byte) error { return nil }

func (m *machine) Upload(f *host.File) domain.Publication { return m.shared.Add(f.Entry.Name) }

func (m *machine) Spawned(g *host.Group) {
	m.runs[g.ID]++
	if m.programs[g.ID].KillsParent {
		m.KillShell(g)
	}
}

func (*machine) Died(*host.Group) {}

func (*machine) Image(domain.Source, string) (*domain.Image, bool) { return nil, false }
