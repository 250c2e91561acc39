package wiring

import (
	"context"
	"log/slog"
	"maps"
	"sync"

	"go.uber.org/fx"

	"bobbin/adapters/linux"
	"bobbin/adapters/services/java"
	"bobbin/adapters/yarn"
)

// newJavaHost returns nil without Java services.
func newJavaHost(s *nodeSettings) *java.Host {
	if s.Cluster.Java == nil {
		return nil
	}
	return java.New(*s.Cluster.Java)
}

func runJavaHost(life fx.Lifecycle, s *nodeSettings, log *slog.Logger, warden *linux.Remote, node *node, tracker *yarn.Tracker, host *java.Host) {
	if host == nil {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	id := s.Cluster.Identity
	around := java.Node{Host: id.Host, Port: id.Port, WebPort: id.HTTPPort, Warden: warden, Launches: node, Collectors: tracker, Log: log}
	var running sync.WaitGroup
	life.Append(fx.StartHook(func() { running.Go(func() { host.Run(ctx, around) }) }))
	life.Append(fx.StopHook(func() {
		stop()
		running.Wait()
	}))
}

// serviceMetadata joins that of the services which are built in with that of the others.
func serviceMetadata(s *nodeSettings, host *java.Host) func(context.Context) map[string][]byte {
	return func(ctx context.Context) map[string][]byte {
		all := s.Cluster.ServiceMetadata()
		if host != nil {
			maps.Copy(all, host.Metadata(ctx))
		}
		return all
	}
}
