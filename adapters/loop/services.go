package loop

import (
	"context"

	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/driver"
)

// Application implements [ports.Applications].
func (l *Loop) Application(ctx context.Context, id domain.AppID) (ports.Application, error) {
	return look(ctx, l, func(d *driver.Driver) (ports.Application, error) { return d.Application(id) })
}

// Enrol implements [ports.Applications].
func (l *Loop) Enrol(ctx context.Context, entry domain.ServiceEntry) error {
	_, err := l.request(ctx, nil, func(call domain.CallID) domain.Event { return domain.EnrolCalled{Call: call, Entry: entry} })
	return err
}

// Enrolled implements [ports.Applications].
func (l *Loop) Enrolled(ctx context.Context, app domain.AppID, service, key string) (value string, found bool, err error) {
	type entry struct {
		value string
		found bool
	}
	e, err := look(ctx, l, func(d *driver.Driver) (e entry, err error) {
		e.value, e.found, err = d.Enrolled(app, service, key)
		return e, err
	})
	return e.value, e.found, err
}

// ServiceData is [driver.Driver.ServiceData].
func (l *Loop) ServiceData(ctx context.Context, app domain.AppID, handle domain.LaunchHandle) (map[string][]byte, error) {
	return look(ctx, l, func(d *driver.Driver) (map[string][]byte, error) { return d.ServiceData(app, handle) })
}
