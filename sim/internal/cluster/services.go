package cluster

import "bobbin/domain"

// The names of the nodes' auxiliary services. The one needs only a secret, and executors register with the other.
const (
	Shuffle   = "shuffle"
	Executors = "executors"
)

// Use has a container's start bring the application's secret for a service.
func (c *Container) Use(service string) {
	if c.Secrets.Services == nil {
		c.Secrets.Services = map[string][]byte{}
	}
	c.Spec.Services = append(c.Spec.Services, service)
	c.Secrets.Services[service] = c.app.token
}

// Registration is what the service keeps when the container registers.
func (c *Container) Registration() domain.ServiceEntry {
	id := c.Spec.ID
	return domain.ServiceEntry{App: id.App(), Service: Executors, Key: id.String(), Value: "its directories"}
}
