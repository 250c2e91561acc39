package loop

import (
	"context"

	"bobbin/domain"
	"bobbin/ports"
)

// Update implements [ports.Reviser].
func (l *Loop) Update(ctx context.Context, caller domain.AppID, update domain.ContainerUpdate) error {
	_, err := l.call(ctx, func(reply func(domain.Reply)) { l.driver.UpdateContainer(caller, update, reply) })
	return err
}

// Revise implements [ports.Reviser].
func (l *Loop) Revise(ctx context.Context, caller domain.AppID, revision domain.Revision, launch *ports.LaunchContext) error {
	_, err := l.call(ctx, func(reply func(domain.Reply)) { l.driver.ReviseContainer(caller, revision, launch, reply) })
	return err
}

// ResourceStatuses implements [ports.Reviser].
func (l *Loop) ResourceStatuses(ctx context.Context, caller domain.AppID, id domain.ContainerID) ([]domain.ResourceStatus, error) {
	answer, err := l.call(ctx, func(reply func(domain.Reply)) { l.driver.ResourceStatuses(caller, id, reply) })
	return answer.Resources, err
}
