package linux

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"bobbin/adapters/internal/scmtest"
	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/wire"
	"bobbin/adapters/sharedcache"
	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/porttest"
)

func TestContractsWithAPool(t *testing.T) {
	linuxtest.NeedRoot(t)
	t.Parallel()
	keepsTheContracts(t, func(*machine) {})
}

func TestContractsThroughTheSocket(t *testing.T) {
	linuxtest.NeedRoot(t)
	t.Parallel()
	keepsTheContracts(t, func(m *machine) { m.remote = true })
}

func TestContractsWithoutAPool(t *testing.T) {
	linuxtest.NeedRoot(t)
	t.Parallel()
	keepsTheContracts(t, func(m *machine) { withoutPool(m.rig) })
}

func TestContractsWithoutRoot(t *testing.T) {
	t.Parallel()
	linuxtest.WithoutRoot(t, func(t *testing.T) { keepsTheContracts(t, func(*machine) {}) })
}

func keepsTheContracts(t *testing.T, adjust func(*machine)) {
	newMachine := func(t *testing.T) porttest.Machine {
		m := &machine{rig: newRig(t), hangUp: func() {}}
		m.uploader = sharedcache.New(sharedcache.Options{Root: m.path("sharedcache"), User: "yarn", Manager: scmtest.Start(t).Address}, nil)
		t.Cleanup(func() { m.hangUp() })
		adjust(m)
		return m.harness()
	}
	porttest.Host(t, newMachine)
}

type machine struct {
	*rig
	remote   bool
	hangUp   func()
	uploader Uploader
}

func (m *machine) harness() porttest.Machine {
	harness := porttest.Machine{
		Start: m.restart, LocalDirs: m.config.LocalDirs, LogDirs: m.config.LogDirs,
		Command: m.command, Release: m.release, Occupy: m.occupy, Alive: m.alive, Look: m.look,
		Publish: func(name string, size int) domain.Source {
			return fileSource(m.write(name, strings.Repeat("x", size), 0o644))
		},
		Runs: func(id domain.ContainerID) int {
			runs, _ := os.ReadFile(m.probe(id) + ".runs")
			return len(runs)
		},
		Wait: func(what string, done func() bool) { await(m.t, what, done) },
	}
	if os.Geteuid() == 0 {
		harness.OfferGPUs = m.offerGPUs
	}
	for _, account := range m.config.Pool {
		harness.Pool = append(harness.Pool, domain.UID(account.UID))
	}
	return harness
}

func (m *machine) restart() porttest.Adapter {
	host := m.reopen()
	return porttest.Adapter{Warden: host, Publisher: NewPublisher(host, m.uploader)}
}

func (m *machine) reopen() Host {
	m.hangUp()
	m.open()
	if !m.remote {
		return m.Host
	}
	near, far, err := wire.Pair()
	must(m.t, err)
	served := make(chan error, 1)
	go func() { served <- serve(m.Host, near) }()
	client, err := wire.Dial[request, response](far)
	must(m.t, err)
	m.hangUp = func() {
		client.Close()
		must(m.t, <-served)
	}
	return remote(client)
}

// probe starts the names of the files by which a program is watched and steered.
func (m *machine) probe(id domain.ContainerID) string { return filepath.Join(m.shared, id.String()) }

func (m *machine) command(id domain.ContainerID, program porttest.Program) *ports.LaunchContext {
	m.launched = append(m.launched, domain.Placement{Container: id, Tenant: m.alice})
	for _, fifo := range []string{m.probe(id) + ".gate", m.probe(id) + ".never"} {
		if !exists(fifo) {
			must(m.t, syscall.Mkfifo(fifo, 0o600))
			must(m.t, os.Chmod(fifo, 0o666))
		}
	}
	script := []string{`exec 3<>"$PROBE.gate"`, `trap '' QUIT`}
	for _, step := range []struct {
		wanted bool
		line   string
	}{
		{program.IgnoresTerm, `trap '' TERM`},
		{program.LeavesChild, `setsid bash -c 'echo >&3; read <>"$PROBE.never"' & read <&3`},
		{program.KillsParent, `kill -KILL $PPID`},
		{true, `printf x >>"$PROBE.runs"`},
		{program.Waits, `read <&3`},
	} {
		if step.wanted {
			script = append(script, step.line)
		}
	}
	launch := bash(lines(append(script, fmt.Sprint("exit ", program.Code))...))
	launch.Env = map[string]string{"PROBE": m.probe(id)}
	return launch
}

func (m *machine) release(id domain.ContainerID) {
	gate, err := os.OpenFile(m.probe(id)+".gate", os.O_WRONLY|syscall.O_NONBLOCK, 0)
	must(m.t, err)
	defer gate.Close()
	_, err = gate.WriteString("\n")
	must(m.t, err)
}

func (m *machine) alive(id domain.ContainerID) bool {
	pids, err := proc.Find(func(pid int) bool {
		return bytes.Contains(proc.Read(pid, "environ"), []byte("PROBE="+m.probe(id)+"\x00"))
	})
	must(m.t, err)
	return len(pids) > 0
}

func (m *machine) occupy(uid domain.UID) func() {
	other, tenant := m.neighbour(), domain.Tenant{User: "carol", UID: uid}
	must(m.t, other.claim(tenant))
	return func() { must(m.t, porttest.Tell(context.Background(), other, domain.Scrub{UID: uid})) }
}

func (m *machine) look() porttest.Contents {
	disks := porttest.NewContents()
	for _, disk := range slices.Concat(m.config.LocalDirs, m.config.LogDirs) {
		must(m.t, filepath.WalkDir(disk, func(name string, _ fs.DirEntry, err error) error {
			var stat syscall.Stat_t
			if err != nil || syscall.Lstat(name, &stat) != nil {
				return fmt.Errorf("cannot look at %s: %w", name, err)
			}
			owner := domain.UID(stat.Uid)
			if !slices.ContainsFunc(m.config.Pool, func(a Account) bool { return a.UID == stat.Uid }) {
				owner = 0
			}
			m.classify(&disks, name, owner)
			return nil
		}))
	}
	return disks
}

var cacheOrShelf = regexp.MustCompile(`/filecache(/[a-z])*$`)

func (m *machine) classify(disks *porttest.Contents, name string, owner domain.UID) {
	parent, base := filepath.Dir(name), filepath.Base(name)
	app, notApp := domain.ParseAppID(base)
	container, notContainer := domain.ParseContainerID(base)
	number, partial := strings.CutSuffix(base, "_tmp")
	id, notEntry := strconv.ParseUint(number, 10, 64)
	switch inCache := notEntry == nil && cacheOrShelf.MatchString(parent); {
	case notApp == nil && filepath.Base(parent) == "nmKept":
		disks.Kept[app] = owner
	case strings.Contains(name, "/nmTenants/") || strings.Contains(name, "/nmKept/"): // what is in these has the same names
		disks.Other = append(disks.Other, owner)
	case notApp == nil && slices.Contains(m.config.LogDirs, parent):
		disks.Logs[app] = max(disks.Logs[app], owner) // the tenant's, if it is on any disk
	case notApp == nil && filepath.Base(parent) == "appcache":
		disks.Apps[app] = owner
	case notContainer == nil && strings.Contains(parent, "/appcache/"):
		disks.Containers[container] = owner
	case inCache && partial:
		disks.Partial[domain.ResourceID(id)] = owner
	case inCache:
		disks.Whole[domain.ResourceID(id)] = owner
	default:
		disks.Other = append(disks.Other, owner)
	}
}
