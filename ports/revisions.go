package ports

import (
	"context"

	"bobbin/domain"
)

// Reviser is what a node offers to ApplicationMasters that change their containers. Callers and errors are those of [Node].
type Reviser interface {
	// Update returns once the change is durable. The limits may not have followed yet.
	Update(ctx context.Context, caller domain.AppID, update domain.ContainerUpdate) error
	// Revise returns once the order is durable. Only a re-initialization has a launch context.
	Revise(ctx context.Context, caller domain.AppID, revision domain.Revision, launch *LaunchContext) error
	ResourceStatuses(ctx context.Context, caller domain.AppID, id domain.ContainerID) ([]domain.ResourceStatus, error)
}

// Adjuster changes containers that have been launched.
type Adjuster interface {
	// Resize succeeds if the container has no process.
	Resize(ctx context.Context, resize domain.Resize) error
	// LinkResources fails if a target or the working directory has gone.
	LinkResources(ctx context.Context, link domain.LinkResources) error
	// ResetContainer fails while the container has a process. Afterwards it counts as never launched.
	ResetContainer(ctx context.Context, reset domain.ResetContainer) error
}
