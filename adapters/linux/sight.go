package linux

import (
	"context"
	"errors"

	"bobbin/adapters/linux/internal/warden"
	"bobbin/domain"
	"bobbin/domain/grant"
	"bobbin/ports"
)

type sight struct{ Containers []domain.Placement }

func (q sight) allow(g *grant.Grant) (err error) {
	for _, at := range q.Containers {
		err = errors.Join(err, g.Cleanup(at.Tenant))
	}
	return err
}

// Sight implements [ports.Sightings].
func (h Host) Sight(ctx context.Context, containers []domain.Placement) ([]ports.Sighting, error) {
	return ask[[]ports.Sighting](ctx, h, sight{containers})
}

func (q sight) answer(ctx context.Context, w *warden.Warden) (any, error) {
	return w.Sight(ctx, q.Containers)
}
