package linux

import (
	"context"
	"net/netip"

	"bobbin/adapters/linux/internal/peer"
	"bobbin/adapters/linux/internal/warden"
	"bobbin/domain"
	"bobbin/domain/grant"
	"bobbin/ports"
)

// Caller implements [ports.Callers]. Only a client on this host takes the warden's time.
func (h Host) Caller(ctx context.Context, server, client netip.AddrPort) (ports.Caller, error) {
	if local, err := peer.IsLocal(client.Addr()); !local || err != nil {
		return ports.Caller{}, err
	}
	socket, err := peer.Find(server, client)
	if err != nil {
		return ports.Caller{}, err
	}
	return ask[ports.Caller](ctx, h, socketOwner{socket})
}

// CallsFrom implements [ports.Callers].
func (h Host) CallsFrom(ctx context.Context, app domain.AppID, server, client netip.AddrPort) (bool, error) {
	if local, err := peer.IsLocal(client.Addr()); !local || err != nil {
		return false, err
	}
	socket, err := peer.Find(server, client)
	if err != nil {
		return false, err
	}
	return ask[bool](ctx, h, socketOfApp{socket, app})
}

// socketOfApp is a query that names no path.
type socketOfApp struct {
	Socket peer.Socket
	App    domain.AppID
}

func (socketOfApp) allow(*grant.Grant) error { return nil }

func (q socketOfApp) answer(_ context.Context, w *warden.Warden) (any, error) {
	return w.IsOf(q.Socket, q.App)
}
