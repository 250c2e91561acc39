package yarn

import (
	"context"
	"sync/atomic"
	"time"

	"bobbin/adapters/hostname"
	"bobbin/adapters/internal/pb"
)

// address is where a container can be reached, which is where its node can. A YARN Service is not ready without it.
type address struct {
	host string
	ip   atomic.Pointer[string]
}

// attributes returns none while the host's name cannot be resolved. Callers ask again until they have them.
func (a *address) attributes(ctx context.Context) []*pb.StringStringMap {
	if a.ip.Load() == nil {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		ip, err := hostname.Address(ctx, hostname.System{}, a.host)
		if err != nil {
			return nil
		}
		a.ip.Store(new(ip.String()))
	}
	return []*pb.StringStringMap{{Key: new("IPS"), Value: a.ip.Load()}, {Key: new("HOST"), Value: &a.host}}
}
