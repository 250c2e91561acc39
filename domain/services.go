package domain

import "slices"

// ServiceData says where an application's data for auxiliary services, such as its shuffle secret, is stored.
type ServiceData struct {
	Launch LaunchHandle
	// Attempt is the one that sent it. A later attempt may have another secret.
	Attempt int32
}

// missingService returns the first service that a start brings data for and the node lacks.
func (c *Core) missingService(spec *ContainerSpec) (string, bool) {
	for _, service := range spec.Services {
		if !slices.Contains(c.config.Services, service) {
			return service, true
		}
	}
	return "", false
}

// keepServiceData keeps what came with this step's start, unless the attempt has sent it before.
func (a *application) keepServiceData(c *Core, spec *ContainerSpec) {
	attempt := spec.ID.Attempt.Seq
	if len(spec.Services) == 0 || a.services.Launch != 0 && attempt <= a.services.Attempt {
		return
	}
	c.dropLaunch(&a.services.Launch)
	a.services = ServiceData{Launch: c.keepLaunch(PartServices), Attempt: attempt}
	c.touch(a)
}
