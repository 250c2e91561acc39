package kerberos

import (
	"context"
	"errors"

	"bobbin/adapters/internal/ipc"
)

// Dialer connects to one of Hadoop's services as the node, in the way that the site's settings demand.
type Dialer struct {
	Protocol ipc.Protocol
	// Settings are the site's. ServerKey names the one that holds the server's principal.
	Settings  map[string]string
	ServerKey string
	// User is who to be under simple authentication, and Login under Kerberos.
	User  string
	Login *Login
}

// Dial connects and shakes hands. The context bounds only that.
func (d Dialer) Dial(ctx context.Context, address string) (*ipc.Client, error) {
	security, err := ipc.ReadSecurity(d.Settings)
	if err != nil {
		return nil, err
	}
	options := ipc.ClientOptions{User: d.User}
	if security.Kerberos {
		if d.Login == nil {
			return nil, errors.New("the cluster demands Kerberos, and the node has no login")
		}
		options = security.Options(d.User, d.Login.Mechanism(ctx, address, ServerIn(d.Settings, d.ServerKey), security.Protection))
	}
	options.Protocol = d.Protocol
	return ipc.Dial(ctx, address, options)
}
