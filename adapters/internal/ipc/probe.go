package ipc

import (
	"context"
	"net"

	"bobbin/adapters/internal/pb"
)

// Answers reports whether a server at the address begins a handshake. It presents no credentials.
func Answers(ctx context.Context, address string) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return false
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	l := newLink(conn, clientID{})
	if err = l.write(preambleFor(authSASL)); err == nil {
		_, err = askSASL(l, &pb.RPCSasl{State: pb.RPCSasl_NEGOTIATE.Enum()})
	}
	return err == nil
}
