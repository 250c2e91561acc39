package wiring

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"

	"go.uber.org/fx"

	"bobbin/adapters/gpu"
	"bobbin/adapters/groups"
	"bobbin/adapters/kerberos"
	"bobbin/adapters/linux"
	"bobbin/adapters/pki"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/web"
	"bobbin/adapters/yarn"
	"bobbin/ports"
)

// serverWiring is what the auxiliary services and the web server are made from.
type serverWiring struct {
	fx.In

	Life     fx.Lifecycle
	Settings *nodeSettings
	Log      *slog.Logger
	Warden   *linux.Remote
	Node     *node
	Build    Build
}

// serveOn has a server answer on an endpoint, if the node has that.
func (w serverWiring) serveOn(endpoint string, server ports.Server, secure *pki.Server) error {
	listener, err := takeListener(&w.Settings.Cluster, w.Warden, endpoint)
	if listener == nil {
		return err
	}
	var config *tls.Config
	if secure != nil {
		complain := func(err error) {
			w.Log.Error("cannot reload a store for TLS, so the last good one stays", "cause", err)
		}
		if config, err = secure.Config(context.Background(), w.Warden.ReadSecret, complain); err != nil {
			return err
		}
	}
	w.Life.Append(fx.StartStopHook(func() {
		go func() {
			if err := server.Serve(listener, config); err != nil {
				w.Log.Error("cannot accept connections, so the node stops", "endpoint", endpoint, "cause", err)
				w.Node.RequestStop()
			}
		}()
	}, server.Close))
	return nil
}

func serveServices(w serverWiring) error {
	all := w.Settings.Cluster.Services
	for _, s := range all {
		server, err := s.Kind.Open(ports.ServiceNode{
			Name: s.Name, Port: s.Port, Descriptors: linux.DescriptorsForServices() / len(all), LocalDirs: w.Settings.Design.Core.LocalDirs,
			Apps: w.Node, Files: w.Warden, Callers: w.Warden, Log: w.Log.With("service", s.Name),
		})
		if err == nil {
			err = w.serveOn(s.Name, server, s.TLS)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	return nil
}

func serveWeb(w serverWiring) error {
	core, cluster := &w.Settings.Design.Core, &w.Settings.Cluster
	sources := web.Sources{Node: w.Node, Logs: w.Warden, Groups: groups.New(w.Settings.Design.Groups), Log: w.Log, Facts: web.Facts{
		ID: cluster.Identity.String(), Host: cluster.Identity.Host, Version: yarn.Version,
		ChecksPhysical: core.Monitor.Memory, ChecksVirtual: core.Monitor.VirtualRatio > 0,
	}}
	sources.Facts.Build, sources.Facts.BuiltOn = w.Build.Version, w.Build.Committed
	sources.Reports, sources.Host, sources.Callers = w.Node.reporter, linux.NewMeter(), w.Warden
	sources.Saved = w.Node.saved
	if tool := w.Settings.Design.GPUTool; tool.Path != "" {
		sources.GPUs = gpu.NewMonitor(tool)
	}
	var err error
	if file := cluster.Web.CookieSecret; file != "" {
		if sources.CookieSecret, err = w.Warden.ReadSecret(context.Background(), file); len(sources.CookieSecret) == 0 {
			w.Log.Warn("the web server signs its cookies with a secret of its own, since the file gives none", "file", file, "cause", err)
		}
	}
	if len(sources.CookieSecret) == 0 {
		if sources.CookieSecret, err = web.OwnCookieSecret(w.Node.dir); err != nil {
			w.Log.Warn("cannot store the secret of the web server's cookies, so a restart will end them", "cause", err)
		}
	}
	if options := cluster.Web.SPNEGO; options != nil {
		if sources.Negotiator, err = newNegotiator(*options, w.Warden); err != nil {
			return fmt.Errorf("hadoop.http.authentication.kerberos.keytab: %w", err)
		}
	}
	server := web.New(cluster.Web.Options, sources)
	if err := w.serveOn(keys.WebAddress.Name, server, nil); err != nil {
		return err
	}
	return w.serveOn(keys.SecureWebAddress.Name, server, cluster.Web.TLS)
}

func newNegotiator(options kerberos.Options, warden *linux.Remote) (web.Negotiator, error) {
	acceptor, err := kerberos.NewAcceptor(options, warden.ReadSecret)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, authorization string) (web.Proof, error) {
		caller, err := acceptor.Accept(ctx, authorization)
		return web.Proof(caller), err
	}, acceptor.Check(context.Background())
}
