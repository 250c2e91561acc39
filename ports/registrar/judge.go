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

// answer is what the ResourceManager has said of an application.
type answer struct {
	app    registry.AppState
	listed bool
	roll   *registry.Roll
	doubt  error
}

// judge marks the dead. It asks the ResourceManager for one list, and then at most one thing for each application.
func (p *pass) judge(ctx context.Context, options PurgeOptions) error {
	tied, claimants := map[claim][]*sighting{}, map[domain.AppID][]claim{}
	for i := range p.nodes {
		if node := &p.nodes[i]; node.tie.Persistence != "" && node.tie.Persistence != registry.Permanent {
			home, _ := node.Path.Home()
			c := claim{home: home, app: node.tie.ID.App()}
			if tied[c] == nil {
				claimants[c.app] = append(claimants[c.app], c)
			}
			tied[c] = append(tied[c], node)
		}
	}
	if options.Homes == nil {
		options.ration.keepOnly(tied)
	}
	if len(tied) == 0 {
		return nil
	}
	list, err := options.Roster.LiveApps(ctx)
	if err != nil {
		return err
	}
	live := make(map[domain.AppID]answer, len(list))
	for _, app := range list {
		live[app.ID] = answer{app: app, listed: true}
	}
	allowed := options.ration.allow(slices.DeleteFunc(slices.Collect(maps.Keys(tied)), func(c claim) bool { return live[c.app].listed }), options.Now)
	hasContainers := func(c claim) bool {
		return slices.ContainsFunc(tied[c], func(s *sighting) bool { return s.tie.Persistence == registry.PerContainer })
	}
	for _, id := range slices.SortedFunc(maps.Keys(claimants), domain.AppID.Compare) {
		said := live[id]
		claims := slices.DeleteFunc(claimants[id], func(c claim) bool { return !said.listed && !allowed[c] })
		if !said.listed && len(claims) > 0 {
			said.app, said.doubt = options.Roster.App(ctx, id)
		} else if said.app.Running && slices.ContainsFunc(claims, hasContainers) {
			said.roll, said.doubt = wholeRoll(ctx, said.app, options)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for _, c := range claims {
			if inVain := p.sentence(tied[c], said, options.Forgotten); inVain && !said.listed {
				options.ration.noteMiss(c, options.Now)
			}
		}
	}
	return nil
}

// sentence judges one claim's records. inVain means that the application is unknown, or another user's.
func (p *pass) sentence(nodes []*sighting, said answer, forgotten bool) (inVain bool) {
	unknown := !said.listed && errors.Is(said.doubt, fs.ErrNotExist)
	for _, node := range nodes {
		switch id := node.tie.ID.App(); {
		case unknown && forgotten, said.app.Owns(node.Path) && node.tie.HasEnded(said.app, said.roll):
			node.Standing = registry.Dead
		case unknown:
			inVain = true
			p.skip(node.Path, "the ResourceManager does not know "+id.String())
		case said.doubt != nil:
			p.skip(node.Path, said.doubt.Error())
		case !said.app.Owns(node.Path):
			inVain = true
			p.skip(node.Path, id.String()+" is "+said.app.User+"'s, and this is not their home")
		}
	}
	return inVain
}

// wholeRoll returns nil if a container could be alive and not on it.
func wholeRoll(ctx context.Context, app registry.AppState, options PurgeOptions) (*registry.Roll, error) {
	roll, err := options.Roster.Containers(ctx, domain.AttemptID{App: app.ID, Seq: app.Attempt})
	if err != nil || !roll.IsWhole(app.ID, options.Now, options.NodeExpiry) {
		return nil, err
	}
	return &roll, nil
}
