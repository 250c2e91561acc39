package registrar

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"bobbin/domain"
	"bobbin/domain/registry"
)

// judge marks the dead. It asks the ResourceManager for one list, and then at most one thing for each application.
func (p *pass) judge(ctx context.Context, options PurgeOptions) error {
	tied := map[domain.AppID][]*sighting{}
	for i := range p.nodes {
		if node := &p.nodes[i]; node.tie.Persistence != "" && node.tie.Persistence != registry.Permanent {
			tied[node.tie.ID.App()] = append(tied[node.tie.ID.App()], node)
		}
	}
	if len(tied) == 0 {
		return nil
	}
	list, err := options.Roster.LiveApps(ctx)
	if err != nil {
		return err
	}
	live := make(map[domain.AppID]registry.AppState, len(list))
	for _, app := range list {
		live[app.ID] = app
	}
	for _, id := range slices.SortedFunc(maps.Keys(tied), domain.AppID.Compare) {
		app, listed := live[id]
		var roll *registry.Roll
		var doubt error
		if !listed {
			app, doubt = options.Roster.App(ctx, id)
		} else if app.Running && slices.ContainsFunc(tied[id], func(s *sighting) bool { return s.tie.Persistence == registry.PerContainer }) {
			roll, doubt = wholeRoll(ctx, app, options)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for _, node := range tied[id] {
			switch unknown := !listed && errors.Is(doubt, fs.ErrNotExist); {
			case unknown && options.Forgotten, app.Owns(node.Path) && node.tie.HasEnded(app, roll):
				node.Standing = registry.Dead
			case unknown:
				p.skip(node.Path, "the ResourceManager does not know "+id.String())
			case doubt != nil:
				p.skip(node.Path, doubt.Error())
			case !app.Owns(node.Path):
				p.skip(node.Path, id.String()+" is "+app.User+"'s, and this is not their home")
			}
		}
	}
	return nil
}

// wholeRoll returns nil if a container could be alive and not on it.
func wholeRoll(ctx context.Context, app registry.AppState, options PurgeOptions) (*registry.Roll, error) {
	roll, err := options.Roster.Containers(ctx, domain.AttemptID{App: app.ID, Seq: app.Attempt})
	if err != nil || !roll.IsWhole(app.ID, options.Now, options.NodeExpiry) {
		return nil, err
	}
	return &roll, nil
}
