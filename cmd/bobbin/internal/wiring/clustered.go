package wiring

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"go.uber.org/dig"
	"go.uber.org/fx"

	"bobbin/adapters/keeper"
	"bobbin/adapters/kerberos"
	"bobbin/adapters/linux"
	"bobbin/adapters/logbook"
	"bobbin/adapters/services/java"
	"bobbin/adapters/settings"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/yarn"
	"bobbin/cmd/bobbin/internal/memtrim"
	"bobbin/domain"
	"bobbin/ports"
)

// nodeSettings is all that the node's process is told. It reads no configuration itself.
type nodeSettings struct {
	Design  design
	Log     logbook.Options
	Account linux.Account
	Cluster settings.Cluster
}

// Build is the binary's version, and the time of its commit.
type Build struct{ Version, Committed string }

// nodeWiring starts in the order of its dependencies, and stops in reverse: store, recovery, then the listener.
var nodeWiring = fx.Options(
	fx.NopLogger,
	fx.Provide(logbook.New, openKeyring, logIn, keepRegistry, newTracker, newJavaHost, newNode),
	fx.Invoke(runJavaHost, listen, serveServices, serveWeb),
)

// RunNode is the node's side of "bobbin serve".
func RunNode(build Build) (err error) {
	stops, reloads := catchServiceSignals()
	memtrim.Start()
	var s nodeSettings
	warden, err := linux.JoinWarden(&s)
	if err != nil {
		return err
	}
	log := startLog(s.Log)
	defer lastWords(s.Log, &err)
	go reloadOn(reloads, warden.Host, log)
	var node *node
	app := fx.New(nodeWiring, fx.Supply(&s, build, warden, log), fx.Populate(&node))
	if err := app.Start(context.Background()); err != nil {
		return dig.RootCause(err)
	}
	sayReady(warden)
	for {
		select {
		case <-stops:
			node.RequestStop()
		case <-warden.Lost:
			return errors.New("the warden has died, so the node exits too; containers run on until the next start")
		case <-node.Halted():
			return errors.Join(node.Wait(), app.Stop(context.Background()))
		}
	}
}

func openKeyring(s *nodeSettings, log *slog.Logger, warden *linux.Remote) (*yarn.Keyring, error) {
	return yarn.OpenKeyring(yarn.KeyringOptions{Algorithm: s.Cluster.Algorithm, Dir: warden.StoreDir, Recover: s.Design.Core.Recover, Log: log})
}

func newTracker(life fx.Lifecycle, s *nodeSettings, keyring *yarn.Keyring, login *kerberos.Login) *yarn.Tracker {
	meter := linux.NewMeter()
	tracker := yarn.NewTracker(yarn.TrackerOptions{
		Addresses: s.Cluster.Managers, Node: s.Cluster.Identity, Keys: keyring, User: s.Account.Name, Physical: meter.Size(),
		Security: s.Cluster.Security, Login: login, QueueLength: s.Design.Core.Queue.Length,
		Usage: sampled(meter),
	})
	life.Append(fx.StopHook(tracker.Close))
	return tracker
}

// sampled reads the meter at most twice a second, since each completion has a heartbeat of its own. Those come one at a time.
func sampled(meter *linux.Meter) func() yarn.Usage {
	var usage yarn.Usage
	var read time.Time
	return func() yarn.Usage {
		if time.Since(read) > time.Second/2 {
			usage.MemoryMB, usage.VirtualMemoryMB = meter.Memory()
			usage.Cores, read = meter.Cores(), time.Now()
		}
		return usage
	}
}

func newNode(
	life fx.Lifecycle, s *nodeSettings, log *slog.Logger, warden *linux.Remote, manager *yarn.Tracker, login *kerberos.Login, registry *keeper.Service,
	jvm *java.Host, book *logbook.Logbook,
) (*node, error) {
	in := surroundings{
		id: s.Cluster.Identity.String(), dir: warden.StoreDir, host: warden.Host, manager: manager, login: login,
		observers: []ports.Observer{book},
		complain:  func(problem string, cause error) { log.Error(problem, "cause", cause) },
	}
	if registry != nil {
		in.observers = append(in.observers, registry)
	}
	if jvm != nil {
		in.observers = append(in.observers, jvm)
	}
	n, err := assemble(&s.Design, in)
	if err == nil {
		life.Append(fx.StartStopHook(n.Begin, n.close))
	}
	return n, err
}

func listen(
	life fx.Lifecycle, s *nodeSettings, log *slog.Logger, warden *linux.Remote, node *node, keyring *yarn.Keyring, jvm *java.Host, book *logbook.Logbook,
) error {
	server, err := yarn.NewServer(node, yarn.ServerOptions{
		Node: s.Cluster.Identity, Keys: keyring, Protection: s.Cluster.Protection, Log: log,
		Services: serviceMetadata(s, jvm),
		Refused: func(start domain.RefusedStart) {
			book.Refused(start)
			node.journal.Refused(time.Now(), start)
		},
	})
	if err != nil {
		return err
	}
	listener, err := takeListener(&s.Cluster, warden, keys.NodeAddress.Name)
	if err != nil {
		return err
	}
	life.Append(fx.StartStopHook(func() {
		log.Info("listening", "id", s.Cluster.Identity.String(), "uid", os.Geteuid(), "pool", len(s.Design.Core.Pool), "managers", s.Cluster.Managers)
		go func() {
			if err := server.Serve(listener); err != nil {
				log.Error("cannot accept connections, so the node stops", "cause", err)
				node.RequestStop()
			}
		}()
	}, server.Close))
	return nil
}
