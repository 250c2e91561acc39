package settings

import "bobbin/adapters/shuffle"

// Endpoint is an address that the node listens on.
type Endpoint struct {
	// Key is the setting that names it.
	Key     string
	Address string
	// Port, unless nil, is where the port must be noted once it is bound, since the kernel may choose it.
	Port *int
}

// The keys of the endpoints.
const (
	RPCEndpoint     = nm + "address"
	HTTPEndpoint    = nm + "webapp.address"
	HTTPSEndpoint   = nm + "webapp.https.address"
	ShuffleEndpoint = "mapreduce.shuffle.port"
)

// Endpoints always come in the same order.
func (c *Cluster) Endpoints() []Endpoint {
	all, webPort := []Endpoint{{Key: RPCEndpoint, Address: c.Listen, Port: &c.Identity.Port}}, &c.Identity.HTTPPort
	if c.Web.HTTP != "" {
		all, webPort = append(all, Endpoint{Key: HTTPEndpoint, Address: c.Web.HTTP, Port: webPort}), nil
	}
	if c.Web.HTTPS != "" {
		all = append(all, Endpoint{Key: HTTPSEndpoint, Address: c.Web.HTTPS, Port: webPort})
	}
	if c.Shuffle != nil {
		all = append(all, Endpoint{Key: ShuffleEndpoint, Address: c.Shuffle.Listen, Port: &c.Shuffle.Options.Port})
	}
	return all
}

// ServiceMetadata returns what each auxiliary service tells ApplicationMasters and containers.
func (c *Cluster) ServiceMetadata() map[string][]byte {
	if c.Shuffle == nil {
		return nil
	}
	return map[string][]byte{shuffle.Service: shuffle.Metadata(c.Shuffle.Options.Port)}
}
