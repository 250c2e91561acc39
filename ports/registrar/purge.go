package registrar

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"bobbin/domain/registry"
	"bobbin/ports"
)

// PurgeOptions say how a pass decides.
type PurgeOptions struct {
	Roster ports.Roster
	Now    time.Time
	// NodeExpiry is how long a ResourceManager waits for a silent node.
	NodeExpiry time.Duration
	// Homes, unless nil, are the only ones to look at.
	Homes  []registry.Path
	DryRun bool
	// Forgotten also purges the records of applications that the ResourceManager does not know.
	// They may have ended long ago, but they may as well be another cluster's, or not yet submitted.
	Forgotten bool

	ration *ration
}

// PurgeReport is what a pass did, or with a dry run would do.
type PurgeReport struct {
	// Records counts those that it read.
	Records int             `json:"records"`
	Purged  []registry.Path `json:"purged"`
	Skipped []Finding       `json:"skipped"`
}

// sighting is a node as a pass has read it.
type sighting struct {
	registry.Seen
	tie   registry.Tie // zero unless it holds a record
	stamp int64
}

type pass struct {
	*Client
	report PurgeReport
	nodes  []sighting // each parent before its children
}

func (p *pass) skip(path registry.Path, problem string) {
	p.report.Skipped = append(p.report.Skipped, Finding{Path: path, Problem: problem})
}

// Purge deletes the records of what has ended. With an error it still reports what it did.
func (c *Client) Purge(ctx context.Context, options PurgeOptions) (PurgeReport, error) {
	p := &pass{Client: c}
	homes := options.Homes
	if homes == nil {
		names, err := c.List(ctx, registry.Users)
		if err != nil {
			return p.report, err
		}
		for _, name := range names {
			homes = append(homes, registry.Users.Child(name))
		}
	}
	// In this order: what the ResourceManager said before a record was bound says nothing about it.
	err := p.scan(ctx, homes)
	if err == nil {
		err = p.judge(ctx, options)
	}
	if err == nil {
		err = p.carryOut(ctx, options.DryRun)
	}
	return p.report, err
}

func (p *pass) scan(ctx context.Context, homes []registry.Path) error {
	for _, home := range homes {
		err := p.walk(ctx, home, ports.WithData, func(node *ports.TreeNode) {
			if node.Path != home {
				p.nodes = append(p.nodes, p.sight(node))
			}
		})
		if errors.Is(err, errTooLarge) {
			p.skip(home, errTooLarge.Error())
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) sight(node *ports.TreeNode) sighting {
	s := sighting{Seen: registry.Seen{Path: node.Path, Children: len(node.Children)}, stamp: node.Stamp}
	record, err := registry.ParseRecord(node.Data)
	if err == nil {
		p.report.Records++
		s.tie, err = record.Tie()
	}
	switch {
	case node.Err != nil:
		p.skip(node.Path, node.Err.Error())
	case len(node.Data) == 0:
		s.Standing = registry.Empty
	case err != nil:
		p.skip(node.Path, err.Error())
	}
	return s
}

func (p *pass) carryOut(ctx context.Context, dryRun bool) error {
	seen, byPath := make([]registry.Seen, len(p.nodes)), make(map[registry.Path]*sighting, len(p.nodes))
	for i := range p.nodes {
		seen[i], byPath[p.nodes[i].Path] = p.nodes[i].Seen, &p.nodes[i]
	}
	settle := func(path registry.Path, err error) {
		if err == nil && byPath[path].Standing == registry.Dead {
			p.report.Purged = append(p.report.Purged, path)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, ports.ErrChanged) {
			p.skip(path, "it could not be purged: "+err.Error())
		}
	}
	remove, blank := registry.Plan(seen)
	if dryRun {
		for _, path := range append(remove, blank...) {
			settle(path, nil)
		}
		return nil
	}
	asRead := func(path registry.Path) ports.TreeNode { return ports.TreeNode{Path: path, Stamp: byPath[path].stamp} }
	var nodes []ports.TreeNode
	for _, path := range remove {
		nodes = append(nodes, asRead(path))
	}
	for batch := range siblingBatches(nodes) {
		for i, err := range p.tree.Delete(ctx, batch) {
			settle(batch[i].Path, err)
		}
	}
	for _, path := range blank {
		settle(path, p.tree.Blank(ctx, asRead(path)))
	}
	return ctx.Err()
}
