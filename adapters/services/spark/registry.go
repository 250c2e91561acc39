package spark

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"bobbin/adapters/services/spark/internal/blocks"
	"bobbin/adapters/services/spark/internal/wire"
	"bobbin/domain"
	"bobbin/ports"
)

// mostVolatileBytes bounds the registrations of an application that the node does not keep.
const mostVolatileBytes = 16 << 20

// registry has each executor's layout, for as long as its application runs.
type registry struct {
	service string
	apps    ports.Applications

	mutex    sync.Mutex
	volatile map[domain.AppID]*volatileEntries
}

type volatileEntries struct {
	layouts map[string]string
	// bytes counts what has been replaced too.
	bytes int
}

func newRegistry(service string, apps ports.Applications) *registry {
	return &registry{service: service, apps: apps, volatile: map[domain.AppID]*volatileEntries{}}
}

// add returns once the registration is as durable as the application wants it.
func (r *registry) add(ctx context.Context, app application, executor string, layout blocks.Layout) error {
	value, err := json.Marshal(layout)
	if err != nil {
		return err
	}
	if !app.volatile {
		return r.apps.Enrol(ctx, domain.ServiceEntry{App: app.id, Service: r.service, Key: executor, Value: string(value)})
	}
	r.forgetFinished(ctx)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.volatile[app.id] == nil {
		r.volatile[app.id] = &volatileEntries{layouts: map[string]string{}}
	}
	entries := r.volatile[app.id]
	if entries.bytes += len(executor) + len(value); entries.bytes > mostVolatileBytes {
		return wire.IllegalState.Errorf("The registrations of %s take more than %d bytes", app.id, mostVolatileBytes)
	}
	entries.layouts[executor] = string(value)
	return nil
}

func (r *registry) forgetFinished(ctx context.Context) {
	r.mutex.Lock()
	ids := slices.Collect(maps.Keys(r.volatile))
	r.mutex.Unlock()
	for _, id := range ids {
		if app, err := r.apps.Application(ctx, id); isRefusal(err, domain.RefusedUnknown) || err == nil && app.Services == nil {
			r.mutex.Lock()
			delete(r.volatile, id)
			r.mutex.Unlock()
		}
	}
}

func notRegistered(app, executor string) error {
	return wire.Runtime.Errorf("Executor is not registered (appId=%s, execId=%s)", app, executor)
}

func (r *registry) find(ctx context.Context, app application, executor string) (*blocks.Executor, error) {
	value, found, err := r.lookUp(ctx, app, executor)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, notRegistered(app.id.String(), executor)
	}
	var layout blocks.Layout
	if err := json.Unmarshal([]byte(value), &layout); err != nil || len(layout.Dirs) == 0 || layout.Subdirs < 1 {
		return nil, fmt.Errorf("%w\nIts record cannot be read", notRegistered(app.id.String(), executor))
	}
	return blocks.NewExecutor(app.id, app.tenant, layout), nil
}

func (r *registry) lookUp(ctx context.Context, app application, executor string) (value string, found bool, _ error) {
	if !app.volatile {
		return r.apps.Enrolled(ctx, app.id, r.service, executor)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if entries := r.volatile[app.id]; entries != nil {
		value, found = entries.layouts[executor]
	}
	return value, found, nil
}
