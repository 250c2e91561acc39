package ports

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"os"

	"bobbin/domain"
)

// Service is an auxiliary service as its settings describe it. It travels to the node's process, so it holds only data.
type Service interface {
	// Metadata is what ApplicationMasters and containers learn of it.
	Metadata(port int) []byte
	Open(node ServiceNode) (Server, error)
}

// Server answers on a port.
type Server interface {
	// Serve returns nil once the server is closed. Without a configuration there is no TLS.
	Serve(listener net.Listener, secure *tls.Config) error
	// Close cuts all connections.
	Close()
}

// ServiceNode is what a node lends to one of its services.
type ServiceNode struct {
	// Name is the one that jobs know the service by.
	Name string
	Port int
	// Descriptors is how many it may have open, as connections and as files.
	Descriptors int
	// LocalDirs are all that are configured.
	LocalDirs []string

	Apps    Applications
	Files   AppFiles
	Callers Callers
	Log     *slog.Logger
}

// Applications is what a node tells its own servers, and keeps for them.
// An error is a [*domain.RefusalError] if the node is starting, or does not have the application.
type Applications interface {
	Application(ctx context.Context, id domain.AppID) (Application, error)
	// Enrol returns once the entry is durable. It replaces the one with its key, and lasts until the application finishes.
	Enrol(ctx context.Context, entry domain.ServiceEntry) error
	Enrolled(ctx context.Context, app domain.AppID, service, key string) (value string, found bool, err error)
}

// Application is an application's view, and its secrets.
type Application struct {
	domain.AppView
	// Services has the data that its starts have brought, until it finishes. It must not be changed.
	Services map[string][]byte
}

// AppFile names something that an application's containers have left in its directories.
type AppFile struct {
	App    domain.AppID
	Tenant domain.Tenant
	// Disk is one of the local directories. If it is empty, all are searched.
	Disk string
	// Path starts from the application's directory.
	Path string
}

// AppFiles reaches those for a node that has no right to. It follows no link.
type AppFiles interface {
	// OpenAppFile returns a regular file of the tenant's, for the caller to close. If there is none, the error is [os.ErrNotExist].
	// One that a second try may not meet is a [domain.Shortage].
	OpenAppFile(ctx context.Context, file AppFile) (*os.File, error)
	// RemoveAppFile removes a file or a tree, and reports whether there was one.
	RemoveAppFile(ctx context.Context, file AppFile) (bool, error)
	// RemoveAppFiles removes all that a directory has whose names begin with a prefix.
	RemoveAppFiles(ctx context.Context, dir AppFile, prefix string) error
}

// Collector is where an application's entities go, for the timeline service.
type Collector struct {
	App     domain.AppID
	Address string
	// Token lets the application's master in. It is nil under simple authentication.
	Token *CollectorToken
}

// CollectorToken is one of Hadoop's tokens.
type CollectorToken struct {
	Identifier, Password []byte
	Kind, Service        string
}

// Collectors travel by the heartbeat.
type Collectors interface {
	// Announce has the ResourceManager told of one on this node.
	Announce(collector Collector)
	// Withdraw forgets that of an application which has finished.
	Withdraw(app domain.AppID)
	// Addresses returns the latest that are known, on any node, for the applications on this one.
	Addresses() map[domain.AppID]string
}
