package yarn

import (
	"context"
	"net"
	"slices"
	"sync/atomic"
	"time"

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
		ips, _ := net.DefaultResolver.LookupIP(ctx, "ip", a.host)
		if len(ips) == 0 {
			return nil
		}
		preferred := max(slices.IndexFunc(ips, func(ip net.IP) bool { return ip.To4() != nil }), 0) // as in Java
		a.ip.Store(new(ips[preferred].String()))
	}
	return []*pb.StringStringMap{{Key: new("IPS"), Value: a.ip.Load()}, {Key: new("HOST"), Value: &a.host}}
}
