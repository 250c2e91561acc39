package settings

import (
	"bobbin/adapters/settings/keys"
)

// Endpoint is an address that the node listens on.
type Endpoint struct {
	// Key is the setting that names it.
	Key string
	// Service is empty unless it is an auxiliary service's.
	Service string
	Address string
	// Port, unless nil, is where the port must be noted once it is bound, since the kernel may choose it.
	Port *int
}

// Endpoints always come in the same order.
func (c *Cluster) Endpoints() []Endpoint {
	all, webPort := []Endpoint{{Key: keys.NodeAddress.Name, Address: c.Listen, Port: &c.Identity.Port}}, &c.Identity.HTTPPort
	if c.Web.HTTP != "" {
		all, webPort = append(all, Endpoint{Key: keys.WebAddress.Name, Address: c.Web.HTTP, Port: webPort}), nil
	}
	if c.Web.HTTPS != "" {
		all = append(all, Endpoint{Key: keys.SecureWebAddress.Name, Address: c.Web.HTTPS, Port: webPort})
	}
	for i := range c.Services {
		s := &c.Services[i]
		all = append(all, Endpoint{Key: s.PortKey, Service: s.Name, Address: keys.Address{Host: c.ServiceHost, Port: s.Port}.String(), Port: &s.Port})
	}
	return all
}

// ServiceMetadata returns what each auxiliary service tells ApplicationMasters and containers.
func (c *Cluster) ServiceMetadata() map[string][]byte {
	all := map[string][]byte{}
	for _, s := range c.Services {
		all[s.Name] = s.Kind.Metadata(s.Port)
	}
	return all
}
