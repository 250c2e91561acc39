package driver

import (
	"maps"

	"bobbin/domain"
	"bobbin/ports"
)

func (d *Driver) keep(effect domain.KeepLaunch, launch *ports.LaunchContext) {
	switch earlier := d.launches[effect.Inherits]; {
	case launch == nil:
	case effect.Only == domain.PartServices:
		data := map[string][]byte{}
		if earlier != nil {
			maps.Copy(data, earlier.Services)
		}
		maps.Copy(data, launch.Services)
		launch = &ports.LaunchContext{Services: data}
	case effect.Only == domain.PartTokens && launch.Tokens != nil:
		launch = &ports.LaunchContext{Credentials: launch.Tokens}
	case effect.Only == domain.PartTokens:
		launch = &ports.LaunchContext{Credentials: launch.Credentials}
	case earlier != nil && len(launch.Credentials) == 0:
		launch = new(*launch)
		launch.Credentials = earlier.Credentials
	}
	d.launches[effect.Handle] = launch
	d.journal.write(ports.Write{Effect: effect, Launch: launch})
}

// launchFor returns the launch context that a call needs, or nil.
func (d *Driver) launchFor(call domain.Call) *ports.LaunchContext {
	confidential, is := call.(domain.Confidential)
	if !is {
		return nil
	}
	handle, _ := confidential.Secrets()
	if d.ports.Witness != nil && call.Op() == domain.OpLaunch {
		id, _ := call.Subject().Container()
		d.ports.Witness.Uses(id, d.launches[handle])
	}
	return d.launches[handle]
}

func (d *Driver) showStored(records []domain.Record) {
	if d.ports.Witness == nil {
		return
	}
	for _, record := range records {
		if r, is := record.(domain.ContainerRecord); is {
			d.ports.Witness.Uses(r.Spec.ID, d.launches[r.Launch])
		}
	}
}

// secretsFor is called as late as can be, and away from the driver's thread, so that the tokens are the freshest.
func (d *Driver) secretsFor(call domain.Call, launch *ports.LaunchContext) (secrets ports.Secrets) {
	switch call := call.(type) {
	case domain.Launch:
		secrets.Launch = launch
	case domain.Confidential:
		if _, app := call.Secrets(); app != (domain.AppID{}) {
			if fresh := d.ports.Manager.FreshTokens(app); len(fresh) > 0 {
				secrets.Tokens = append(secrets.Tokens, fresh)
			}
		}
		if launch != nil && len(launch.Credentials) > 0 {
			secrets.Tokens = append(secrets.Tokens, launch.Credentials)
		}
	}
	return secrets
}
