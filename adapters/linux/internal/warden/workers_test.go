package warden

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/benbjohnson/clock"
	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/wire"
	"bobbin/adapters/linux/internal/worker"
	"bobbin/domain"
)

var (
	must  = linuxtest.Must
	await = linuxtest.Await
)

func TestMain(m *testing.M) {
	if os.Args[0] != worker.Name {
		m.Run()
	} else if worker.Main(os.Args[1:]) != nil {
		os.Exit(1)
	}
}

// shop is a warden with one lease, whose workers' time stands still.
type shop struct {
	*Warden
	t      *testing.T
	clock  *clock.Mock
	tenant domain.Tenant
}

func openShop(t *testing.T) *shop {
	t.Parallel()
	uid, dir := linuxtest.UIDs(t), linuxtest.OpenDir(t)
	s := &shop{t: t, clock: clock.NewMock(), tenant: domain.Tenant{User: "alice", UID: domain.UID(uid + 1)}}
	s.open(Config{
		StateDir: dir + "/state", LocalDirs: []string{dir + "/local"}, LogDirs: []string{dir + "/logs"},
		Node: Account{UID: uid, GID: uid}, Pool: []Account{{UID: uid + 1, GID: uid + 1}},
	})
	t.Cleanup(func() {
		defer s.Close()
		must(t, s.Scrub(context.Background(), domain.Scrub{UID: s.tenant.UID}))
	})
	must(t, s.Claim(t.Context(), domain.Claim{Tenant: s.tenant}))
	return s
}

func (s *shop) open(config Config) {
	w, err := Open(config)
	must(s.t, err)
	s.Warden, w.workers.clock = w, s.clock
}

func (s *shop) fetch(ctx context.Context, id domain.ResourceID, source domain.Source) <-chan error {
	source.Modified, source.Type = domain.AnyTime, domain.File
	entry := domain.CacheEntry{ID: id, Disk: s.config.LocalDirs[0], Visibility: domain.Private, Tenant: s.tenant, Name: source.Name()}
	result := make(chan error, 1)
	go func() {
		_, err := s.Fetch(ctx, domain.Fetch{Entry: entry, Source: source}, nil)
		result <- err
	}()
	return result
}

func (s *shop) localFile() domain.Source {
	name := filepath.Join(linuxtest.OpenDir(s.t), "data")
	must(s.t, errors.Join(os.WriteFile(name, []byte("data"), 0o644), os.Chmod(name, 0o644)))
	return domain.Source{Scheme: "file", Path: name}
}

// silentServer returns a source whose NameNode never answers, and a function that waits for a worker to call it.
func (s *shop) silentServer() (source domain.Source, called func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(s.t, err)
	s.t.Cleanup(func() { listener.Close() })
	return domain.Source{Scheme: "hdfs", Authority: listener.Addr().String(), Path: "/data"}, func() {
		conn, err := listener.Accept()
		must(s.t, err)
		s.t.Cleanup(func() { conn.Close() })
	}
}

func (s *shop) pids() []int {
	pids, err := proc.Find(proc.OwnedBy(uint32(s.tenant.UID)))
	must(s.t, err)
	return pids
}

func (s *shop) worker() int {
	s.t.Helper()
	pids := s.pids()
	if len(pids) != 1 {
		s.t.Fatalf("the uid has the processes %v, want one worker", pids)
	}
	return pids[0]
}

func (s *shop) signalWorker(signal unix.Signal) {
	must(s.t, proc.Signal([]int{s.worker()}, signal, proc.OwnedBy(uint32(s.tenant.UID))))
}

func (s *shop) stopWorker() {
	s.signalWorker(unix.SIGSTOP)
	await(s.t, "the worker to stop", func() bool { return strings.Contains(string(proc.Read(s.worker(), "status")), "\nState:\tT") })
}

// outlast lets time pass, but only while the worker that is there now lives.
func (s *shop) outlast(pid int) {
	await(s.t, "the worker to be killed", func() bool {
		s.workers.mutex.Lock()
		p := s.workers.byKey[workerKey{uid: s.tenant.UID}]
		s.workers.mutex.Unlock()
		if p.process.PID == pid && !isClosed(p.client.Lost()) {
			s.clock.Add(workerPatience)
		}
		return !proc.OwnedBy(uint32(s.tenant.UID))(pid)
	})
}

func TestAWorkerIsSharedUntilItIsIdle(t *testing.T) {
	s := openShop(t)
	must(t, <-s.fetch(t.Context(), 1, s.localFile()))
	first := s.worker()
	for id := range domain.ResourceID(2) {
		s.clock.Add(workerIdle - time.Second)
		must(t, <-s.fetch(t.Context(), id, s.localFile()))
	}
	if now := s.worker(); now != first {
		t.Errorf("the worker %d was replaced by %d", first, now)
	}
	s.clock.Add(workerIdle)
	await(t, "the worker and its cgroup to go", func() bool {
		cgroups, err := filepath.Glob(string(cgroupIn(s.cgroups, s.tenant.UID).Child(workerPrefix + "*")))
		return len(s.pids()) == 0 && len(cgroups) == 0 && err == nil
	})
	must(t, <-s.fetch(t.Context(), 2, s.localFile()))
}

func TestAWorkerIsClosedToItsTenant(t *testing.T) {
	s := openShop(t)
	must(t, <-s.fetch(t.Context(), 1, s.localFile()))
	status := string(proc.Read(s.worker(), "status"))
	for _, want := range []string{"NoNewPrivs:\t1\n", "CapPrm:\t0000000000000000\n", "Groups:\t \n"} {
		if !strings.Contains(status, want) {
			t.Errorf("its status lacks %q:\n%s", want, status)
		}
	}
	// Linux gives root the files of a process that cannot be traced.
	var memory unix.Stat_t
	if err := unix.Stat(fmt.Sprintf("/proc/%d/mem", s.worker()), &memory); err != nil || memory.Uid != 0 {
		t.Errorf("its memory belongs to uid %d: %v", memory.Uid, err)
	}
}

func TestAFetchSurvivesOneDeathOfItsWorker(t *testing.T) {
	s := openShop(t)
	source, called := s.silentServer()
	result := s.fetch(t.Context(), 1, source)
	for range 2 {
		called()
		s.signalWorker(unix.SIGKILL)
	}
	if err := <-result; !errors.Is(err, wire.ErrLost) {
		t.Errorf("after two deaths: %v", err)
	}
	must(t, <-s.fetch(t.Context(), 1, s.localFile()))
}

func TestAStoppedWorkerIsReplaced(t *testing.T) {
	s := openShop(t)
	source, called := s.silentServer()
	ctx, cancel := context.WithCancel(t.Context())
	busy := s.fetch(ctx, 1, source) // so that it is not merely ended as idle
	called()
	s.stopWorker()
	cancel()
	stopped, result := s.worker(), s.fetch(t.Context(), 2, s.localFile())
	s.outlast(stopped)
	must(t, <-result)
	linuxtest.Refused(t, <-busy, "stopped answering")
}

func TestACancelledFetchSparesItsWorker(t *testing.T) {
	s := openShop(t)
	source, called := s.silentServer()
	ctx, cancel := context.WithCancel(t.Context())
	hung := s.fetch(ctx, 1, source)
	called()
	pid := s.worker()
	must(t, <-s.fetch(t.Context(), 2, s.localFile()))
	cancel()
	linuxtest.Refused(t, <-hung, "canceled")
	if now := s.worker(); now != pid {
		t.Errorf("the worker %d was replaced by %d", pid, now)
	}
}

func TestTheNextWardenKillsAStrayWorker(t *testing.T) {
	s := openShop(t)
	must(t, <-s.fetch(t.Context(), 1, s.localFile()))
	s.stopWorker()
	clear(s.workers.byKey) // as a crash does
	s.Close()
	s.worker()
	s.open(s.config)
	await(t, "the stray worker to go", func() bool { return len(s.pids()) == 0 })
}
