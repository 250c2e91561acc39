package yarn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/sasl"
	"bobbin/domain"
	"bobbin/ports"
)

var containerManagement = ipc.Protocol{Name: "org.apache.hadoop.yarn.api.ContainerManagementProtocolPB", Version: 1}

// ServerOptions configure a [Server].
type ServerOptions struct {
	Node Identity
	// Keys is the keyring that the node's [Tracker] fills.
	Keys *Keyring
	// Protection is hadoop.rpc.protection: any of authentication, integrity and privacy.
	// Empty means authentication.
	Protection []string
	// Services, unless nil, returns what each auxiliary service tells ApplicationMasters, such as the shuffle's port.
	// It is called before each start, and may wait for a service that is starting.
	Services func(context.Context) map[string][]byte
	// Refused, unless nil, hears of each start that fails, whether the node has seen it or not. Calls may overlap.
	Refused func(domain.RefusedStart)
	// Log hears of connections that are refused or dropped. Nil means [slog.Default].
	Log *slog.Logger
}

// Server offers a node to ApplicationMasters, as Hadoop's ContainerManagementProtocol.
// Every connection must authenticate with an NMToken.
type Server struct {
	rpc *ipc.Server
}

// NewServer returns a server that is not listening yet.
func NewServer(node ports.Node, options ServerOptions) (*Server, error) {
	if options.Keys == nil {
		return nil, errors.New("the container server needs a keyring")
	}
	protection, err := sasl.ParseProtection(options.Protection)
	if err != nil {
		return nil, fmt.Errorf("hadoop.rpc.protection: %w", err)
	}
	m := manager{node: node, verifier: verifier{node: options.Node, keys: options.Keys}, address: &address{host: options.Node.Host}}
	m.services, m.refused = options.Services, options.Refused
	methods := map[string]ipc.Method{
		"startContainers":              ipc.Handle(m.start),
		"stopContainers":               ipc.Handle(m.stop),
		"getContainerStatuses":         ipc.Handle(m.statuses),
		"signalToContainer":            ipc.Handle(m.signal),
		"updateContainer":              ipc.Handle(m.update),
		"increaseContainersResource":   ipc.Handle(m.update), // its messages differ only in their names
		"localize":                     ipc.Handle(m.localize),
		"getLocalizationStatuses":      ipc.Handle(m.resourceStatuses),
		"reInitializeContainer":        ipc.Handle(m.reinitialize),
		"restartContainer":             m.plain(domain.Restart),
		"rollbackLastReInitialization": m.plain(domain.RollBack),
		"commitLastReInitialization":   m.plain(domain.Commit),
	}
	return &Server{rpc: ipc.NewServer(ipc.ServerOptions{
		Protocol:   containerManagement,
		Methods:    methods,
		Mechanisms: []ipc.ServerMechanism{ipc.TokenVerifier{Protection: protection, Lookup: m.verifier.lookUp}},
		Log:        cmp.Or(options.Log, slog.Default()),
	})}, nil
}

// Serve takes over the listener and serves its connections. It returns nil after [Server.Close].
func (s *Server) Serve(listener net.Listener) error { return s.rpc.Serve(listener) }

// Close ends every listener and connection, cancels the calls in flight and waits for them.
func (s *Server) Close() error {
	s.rpc.Close()
	return nil
}
