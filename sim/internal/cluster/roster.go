package cluster

import (
	"context"
	"io/fs"
	"slices"

	"bobbin/domain"
	"bobbin/domain/registry"
)

// Roster is the ResourceManager as a [bobbin/ports.Roster].
type Roster struct {
	Manager *Manager
	// Travel lets time pass before a call arrives, and may fail it.
	Travel func() (arrives bool, err error)
}

func (r Roster) reach() error {
	if _, err := r.Travel(); err != nil {
		return err
	}
	if r.Manager.isDown() {
		return errDown
	}
	return nil
}

func (a *App) state() registry.AppState {
	return registry.AppState{ID: a.ID, User: a.User, Running: !a.Ended, Ended: a.Ended, Attempt: 1}
}

// LiveApps implements [bobbin/ports.Roster].
func (r Roster) LiveApps(context.Context) (live []registry.AppState, _ error) {
	if err := r.reach(); err != nil {
		return nil, err
	}
	for _, app := range r.Manager.apps {
		if !app.Ended {
			live = append(live, app.state())
		}
	}
	return live, nil
}

// App implements [bobbin/ports.Roster].
func (r Roster) App(_ context.Context, id domain.AppID) (registry.AppState, error) {
	if err := r.reach(); err != nil {
		return registry.AppState{}, err
	}
	if app := r.Manager.app(id); app != nil {
		return app.state(), nil
	}
	return registry.AppState{}, fs.ErrNotExist
}

// Containers implements [bobbin/ports.Roster]. After a fail-over it lacks those of the nodes that have yet to register again.
func (r Roster) Containers(_ context.Context, attempt domain.AttemptID) (registry.Roll, error) {
	m := r.Manager
	if err := r.reach(); err != nil {
		return registry.Roll{}, err
	}
	roll := registry.Roll{ManagerID: clusterStart}
	if m.epoch > 0 {
		roll.ManagerID += max(m.activeSince.Milliseconds(), 1)
	}
	for _, n := range m.Nodes {
		for _, c := range n.allocated {
			if c.app.ID == attempt.App && (n.registered || c.Spec.ManagerID == m.id()) {
				roll.Containers = append(roll.Containers, c.Spec.ID)
			}
		}
	}
	slices.SortFunc(roll.Containers, domain.ContainerID.Compare)
	return roll, nil
}
