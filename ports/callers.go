package ports

import (
	"context"
	"net/netip"

	"bobbin/domain"
)

// Caller is who is at the other end of a connection, as far as the host can tell.
type Caller struct {
	// Contained means that it is, or may be, a container or a download of this node's.
	Contained bool
	// Submitter is whose, or empty if that is not certain.
	Submitter string
}

// Callers tells the node's own containers from other callers.
type Callers interface {
	// Caller looks at the client of an open TCP connection.
	Caller(ctx context.Context, server, client netip.AddrPort) (Caller, error)
	// CallsFrom reports whether the client of an open TCP connection is in one of an application's containers on this node.
	CallsFrom(ctx context.Context, app domain.AppID, server, client netip.AddrPort) (bool, error)
}
