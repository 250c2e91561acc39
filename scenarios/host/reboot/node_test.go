//go:build guest

package reboot

import (
	"context"
	"os"
	"sync"
	"testing"
	"time"

	"bobbin/adapters/linux"
	"bobbin/adapters/loop"
	"bobbin/adapters/store"
	"bobbin/domain"
	"bobbin/domain/pool"
	"bobbin/ports"
	"bobbin/ports/driver"
	"bobbin/scenarios/internal/probe"
)

const (
	// disk is all that outlasts a boot of the guest.
	disk                      = "/disk"
	localDir, logDir, meeting = disk + "/local", disk + "/logs", disk + "/meeting"
	nodeUID, poolUID          = 1_900_000_000, 1_900_000_001
)

func TestMain(m *testing.M) {
	linux.BecomeWorker()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// node is the real core, store and warden, with recovery and a pool of one. The guest has no Hadoop, so it is its own ResourceManager.
type node struct {
	*loop.Loop
	t *testing.T

	mutex    sync.Mutex
	joined   bool
	outcomes map[domain.ContainerID]domain.Outcome
	finished []domain.AppID
}

func startNode(t *testing.T) *node {
	accounts := pool.Range{First: nodeUID, Last: poolUID}.Accounts()
	host, err := linux.Open(linux.Config{
		StateDir: disk + "/state", LocalDirs: []string{localDir}, LogDirs: []string{logDir}, WritablePaths: []string{meeting},
		Node: accounts[0], Pool: accounts[1:],
		Environment: linux.Environment{Variables: map[string]string{"PATH": "/usr/bin"}, Whitelist: []string{"PATH"}},
	})
	must(t, err)
	t.Cleanup(host.Close)
	storeDir, err := os.OpenRoot(host.StoreDir())
	must(t, err)
	records, err := store.Open(storeDir)
	must(t, err)
	t.Cleanup(func() { must(t, records.Close()) })
	n := &node{t: t, outcomes: map[domain.ContainerID]domain.Outcome{}}
	plugs := driver.Ports{Store: records, Parties: ports.Parties{Host: host, Manager: n}}
	n.Loop = loop.New(loop.Options{
		Config: domain.Config{
			LocalDirs: []string{localDir}, LogDirs: []string{logDir}, Pool: []domain.UID{poolUID}, PoolWait: time.Hour,
			CacheBytes: 1 << 30, LogRetention: time.Hour, Recover: true, StopTimeout: time.Minute,
		},
		Ports: plugs,
	})
	n.Begin()
	t.Cleanup(func() {
		n.RequestStop()
		must(t, n.Wait())
	})
	n.await("the node to join", func() bool { return n.joined })
	return n
}

func (n *node) await(what string, condition func() bool) {
	n.t.Helper()
	probe.Await(n.t, what, func() bool {
		n.mutex.Lock()
		defer n.mutex.Unlock()
		return condition()
	})
}

func (n *node) start(id domain.ContainerID, user, script string, resources ...domain.ResourceRequest) error {
	spec := domain.ContainerSpec{ID: id, User: user, Created: time.Now(), Expires: time.Now().Add(time.Hour), Resources: resources}
	return n.Start(n.t.Context(), id.App(), spec, &ports.LaunchContext{Argv: []string{"/bin/sh", "-ec", script}})
}

func (n *node) outcome(id domain.ContainerID) (outcome domain.Outcome) {
	n.t.Helper()
	n.await(id.String()+" to be reported complete", func() (reported bool) {
		outcome, reported = n.outcomes[id]
		return reported
	})
	return outcome
}

func (n *node) finish(app domain.AppID) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.finished = append(n.finished, app)
}

func (*node) Register(context.Context, domain.Registration) (domain.Admission, error) {
	return domain.Admission{}, nil
}

func (n *node) Heartbeat(_ context.Context, report domain.Report) (domain.Orders, error) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	orders := domain.Orders{ResponseID: report.ResponseID + 1, Interval: 100 * time.Millisecond, Finish: n.finished}
	n.joined, n.finished = true, nil
	for _, status := range report.Containers {
		if status.Phase == domain.PhaseComplete {
			n.outcomes[status.ID] = status.Outcome
		}
	}
	return orders, nil
}

func (*node) Unregister(context.Context) error { return nil }

func (*node) FreshTokens(domain.AppID) []byte { return nil }
