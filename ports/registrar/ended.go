package registrar

import (
	"context"
	"maps"
	"slices"

	"bobbin/domain"
	"bobbin/domain/registry"
)

// maxEnded bounds what piles up while the tree cannot be reached. The keeper sees to the rest.
const maxEnded = 10_000

// Ended gathers the containers that a node has seen end, with their submitters. The zero value is empty.
type Ended struct{ users map[domain.ContainerID]string }

// Note takes the effects of a step of the node's core, and reports whether a container has ended in it.
func (e *Ended) Note(effects []domain.Effect) (found bool) {
	for _, effect := range effects {
		save, isSave := effect.(domain.Save)
		if !isSave {
			continue
		}
		if record, ok := save.Record.(domain.ContainerRecord); ok && record.State == domain.ContainerCleaning && len(e.users) < maxEnded {
			if e.users == nil {
				e.users = map[domain.ContainerID]string{}
			}
			e.users[record.Spec.ID], found = record.Spec.User, true
		}
	}
	return found
}

// IsEmpty reports whether no container has been noted.
func (e *Ended) IsEmpty() bool { return len(e.users) == 0 }

// PurgeContainers deletes the records that are tied to those containers, in their submitters' homes.
func (c *Client) PurgeContainers(ctx context.Context, ended Ended) (PurgeReport, error) {
	p := &pass{Client: c}
	if err := p.scan(ctx, homesOf(slices.Collect(maps.Values(ended.users)))); err != nil {
		return PurgeReport{}, err
	}
	p.report.Skipped = nil // those are the keeper's to tell, or every node would
	for i := range p.nodes {
		node := &p.nodes[i]
		if user, ok := ended.users[node.tie.ID]; ok && (registry.AppState{User: user}).Owns(node.Path) {
			node.Standing = registry.Dead
		}
	}
	err := p.carryOut(ctx, false)
	return p.report, err
}

// homesOf is sorted, and never nil.
func homesOf(users []string) []registry.Path {
	slices.Sort(users)
	all := []registry.Path{}
	for _, user := range slices.Compact(users) {
		homes, _ := registry.Homes(user) // who can have none has no record
		all = append(all, homes...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
