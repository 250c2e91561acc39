package loop_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"bobbin/adapters/linux"
	"bobbin/adapters/loop"
	"bobbin/adapters/store"
	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/driver"
)

// manager stands where a program would put a yarn.Tracker. It passes on each container's outcome.
type manager struct {
	joined   chan struct{}
	outcomes chan domain.Outcome
}

func (manager) Register(context.Context, domain.Registration) (domain.Admission, error) {
	return domain.Admission{}, nil
}

func (m manager) Heartbeat(_ context.Context, report domain.Report) (domain.Orders, error) {
	if report.ResponseID == 0 {
		close(m.joined)
	}
	for _, status := range report.Containers {
		if status.Phase == domain.PhaseComplete {
			m.outcomes <- status.Outcome
		}
	}
	return domain.Orders{ResponseID: report.ResponseID + 1}, nil
}

func (manager) Unregister(context.Context) error { return nil }

func (manager) FreshTokens(domain.AppID) []byte { return nil }

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// A program embeds a node by giving a loop a host, a store and a ResourceManager.
// If its containers fetch resources, its main begins with [linux.BecomeWorker].
func Example() {
	dir, err := os.MkdirTemp("", "bobbin-example-")
	check(err)
	defer os.RemoveAll(dir)
	check(os.Chmod(dir, 0o755))
	local, logs := []string{dir + "/local"}, []string{dir + "/logs"}

	account := linux.Self()
	if account.UID == 0 { // containers never run as root
		account = linux.Account{UID: 1_900_000_000, GID: 1_900_000_000}
	}
	warden, err := linux.Open(linux.Config{StateDir: dir + "/state", LocalDirs: local, LogDirs: logs, Node: account, Temporary: true})
	check(err)
	defer warden.Close()
	storeDir, err := os.OpenRoot(warden.StoreDir())
	check(err)
	defer storeDir.Close()
	records, err := store.Open(storeDir)
	check(err)
	defer records.Close()

	cluster := manager{joined: make(chan struct{}), outcomes: make(chan domain.Outcome, 1)}
	plugs := driver.Ports{Store: records, Parties: ports.Parties{Host: warden, Manager: cluster}}
	node := loop.New(loop.Options{Config: domain.Config{LocalDirs: local, LogDirs: logs, StopTimeout: time.Minute}, Ports: plugs})
	node.Begin()
	<-cluster.joined

	app := domain.AppID{Cluster: 1, Seq: 1}
	spec := domain.ContainerSpec{
		ID: domain.ContainerID{Attempt: domain.AttemptID{App: app, Seq: 1}, Seq: 1}, User: "alice",
		Created: time.Now(), Expires: time.Now().Add(time.Hour),
	}
	check(node.Start(context.Background(), app, spec, &ports.LaunchContext{Commands: []string{"exit 7"}}))
	fmt.Println("status", (<-cluster.outcomes).Status)

	node.RequestStop()
	check(node.Wait())
	// Output: status 7
}
